-- Deriving a study's bands from the spread over seeds, and holding runs that are trained afresh to them.
local bands = require "study.regress.bands"
local check = require "check"
local files = require "native.files"
local metrics = require "plots.metrics"
local migration = require "store.migration"
local recorded = require "study.regress.recorded"
local reports = require "store.reports"
local results = require "store.results"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"
local workers = require "study.workers"

local band_check = {}

local DEFAULT_METRICS = { metrics.HEADLINE, metrics.COMPANION }

---Checks the study's field `bands`.
---@param study Study
function band_check.check_fields(study)
  local asked = study.declaration.bands
  if asked.metrics and not asked.metrics[1] then
    check.bad_input "bands.metrics is empty, so nothing would be checked"
  end
  if asked.width and not (asked.width > 0 and asked.width < math.huge) then
    check.bad_input "bands.width is a number of standard errors, above 0"
  end
  for _, spec in ipairs(asked.metrics or {}) do
    check.within("bands", metrics.check, { study = study }, study.arms, spec, "test")
  end
end

-- For each metric that is to be checked and that the arm has: its measures, and whether the arm must be judged by
-- it. Of the default metrics, only the first that it has is vital.
local function wanted_of(study, arm)
  local asked, wanted = study.declaration.bands.metrics, {}
  for _, spec in ipairs(asked or DEFAULT_METRICS) do
    local measures = metrics.find({ arm }, spec, "test")
    if measures[1] then wanted[#wanted + 1] = { spec = spec, measures = measures, vital = asked or not wanted[1] } end
  end
  return wanted
end

-- A metric of every layer needs one keen band: the deepest layers often reconstruct no better than black.
local function derive_arm(study, arm, seeds, rows)
  if results.trouble(arm) then return results.trouble(arm) end
  local own = {}
  for _, metric in ipairs(wanted_of(study, arm)) do
    local derived = tables.map(metric.measures, function(measure) return bands.derive(study, arm, measure) end)
    local keenest = bands.keenest(tables.map(derived, function(band) return bands.edges(study, arm, band, seeds) end))
    local weakness = not keenest and ("one seed gives no band for %s; set `bands.seeds`"):format(metric.spec)
      or bands.weakness(keenest)
    if weakness and metric.vital then return weakness end
    tables.append(own, derived)
  end
  tables.append(rows, own)
  return bands.unlearnt(study, arm, own)
end

---Trains what the store lacks of `arms`, and derives their bands.
---@param study Study
---@param arms Arm[]
---@param checked Arm[] the same arms, with the seeds that a check will use
---@return Band[] rows, string[] faults
function band_check.derive(study, arms, checked)
  for _, arm in ipairs(arms) do
    if not wanted_of(study, arm)[1] then
      check.bad_input("the arm '%s' has no metric on the test split to make a band of%s; --steps needs none", arm.name,
        metrics.skipped({ arm }, "test") or metrics.skipped({ arm }, "reconstructions") or "")
    end
  end
  reports.announce(study, false)
  workers.train(study, workers.tasks(arms))
  results.read(study, arms)
  local rows = {}
  return rows, tables.map(arms, function(arm, index)
    local fault = derive_arm(study, arm, #checked[index].runs, rows)
    return fault and ("%s: %s."):format(arm.name, fault)
  end)
end

local function verdict(arm, metric, fault, numbers)
  return tables.merge(numbers, {
    arm = arm.name, metric = metric, verdict = fault and "FAILED" or "ok",
    fault = fault and ("%s: %s"):format(arm.name, fault) or nil,
  })
end

local function why_outside(arm, estimate, edges)
  if results.trouble(arm) then return results.trouble(arm) end
  if estimate.count < #arm.runs then return "not measured in every run" end
  local inside = estimate.mean >= edges.low and estimate.mean <= edges.high
  return not inside and ("%.4f"):format(estimate.mean) or nil
end

-- A file may hold bands that `derive` would refuse, or fewer seeds may widen them. So one band of each arm, its
-- anchor, is cut off where it would let through a network that has learnt little.
local function judge(study, arm, rows)
  local all = tables.map(rows, function(band) return bands.edges(study, arm, band, #arm.runs) end)
  local anchor = bands.anchor(all)
  local anchor_fault = anchor.allowed == 0 and "this check cannot fail: the mean of " .. bands.weakness(anchor)
    or bands.unlearnt(study, arm, rows)
  return tables.map(all, function(edges)
    local band, name = edges.band, bands.name(edges.band)
    local estimate = results.estimate(arm, store.measure("test", band.metric, band.layer))
    local outside, fault = why_outside(arm, estimate, edges), edges == anchor and anchor_fault
    if outside then fault = ("%s is %s, and its band is %.4f to %.4f"):format(name, outside, edges.low, edges.high) end
    return verdict(arm, name, fault, { value = estimate.mean, low = edges.low, high = edges.high })
  end)
end

local function unchecked(study, arm, rows)
  local banded, verdicts = {}, {}
  for _, band in ipairs(rows) do banded[bands.name(band)] = true end
  for _, metric in ipairs(wanted_of(study, arm)) do
    for _, name in ipairs((metric.vital or rows[1].seeds > 1) and tables.map(metric.measures, bands.name) or {}) do
      verdicts[#verdicts + 1] = not banded[name]
        and verdict(arm, name, name .. " has no band; --update makes it") or nil
    end
  end
  return verdicts
end

---Readies the runs for a store of their own. Refuses, before any training, a metric that is plainly without a band.
---@param study Study
---@param arms Arm[]
---@param rows table<string, Band[]> by arm
---@param is_whole boolean whether `arms` are all that the study checks
function band_check.prepare(study, arms, rows, is_whole)
  local banded = {}
  for _, arm in ipairs(arms) do
    local own = rows[recorded.name(arm)]
    for _, band in ipairs(own) do
      banded[band.metric], banded[bands.name(band)] = true, true
      if band.seeds == 0 then check.bad_input("%s is damaged: a row has no seeds", recorded.path(study, bands.FORM)) end
    end
    for _, run in ipairs(arm.runs) do migration.forget(run) end
    if own[1].run ~= store.short(arm.runs[1].id) and own[1].run ~= store.short(arm.released_id) then
      text.say("%s: its settings or the arithmetic have changed since its bands were made", arm.name)
    end
  end
  for _, spec in ipairs(is_whole and study.declaration.bands.metrics or {}) do
    if not banded[spec] then
      check.bad_input("%s has no band for '%s' at scale=%s; --update makes it", recorded.path(study, bands.FORM), spec,
        study.scale)
    end
  end
end

---Trains the arms afresh, and gives a verdict on each band.
---@param study Study
---@param arms Arm[]
---@param rows table<string, Band[]> by arm
---@return { arm: string, metric: string, verdict: "ok"|"FAILED", fault: string? }[]
function band_check.compare(study, arms, rows)
  -- A store of this very program's own: a long check can be resumed, but never with another build's runs.
  local program = files.digest(files.read "/proc/self/exe")
  study.store = ("%s/afresh/%s"):format(study.home, store.short(program))
  local _ <close> = files.lock(study.home .. "/afresh")
  workers.train(study, workers.tasks(arms))
  results.read(study, arms)
  local verdicts = {}
  for _, arm in ipairs(arms) do
    local own = rows[recorded.name(arm)]
    tables.append(verdicts, judge(study, arm, own))
    tables.append(verdicts, unchecked(study, arm, own))
  end
  files.remove_folder(study.store)
  return verdicts
end

return band_check
