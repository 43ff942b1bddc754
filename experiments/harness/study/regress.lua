-- `dbpc regress`: trains a study afresh and compares it with bands from the spread over seeds.
local bands = require "study.bands"
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local metrics = require "plots.metrics"
local opening = require "study.opening"
local results = require "store.results"
local sheet = require "plots.text.sheet"
local reports = require "store.reports"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"
local workers = require "study.workers"

local regress = {}

local STANDARD_METRICS = { "accuracy", "psnr" }

local function fail_with(faults, summary)
  for _, fault in ipairs(faults) do text.say("%s", fault) end
  if faults[1] then check.failure("%s", summary) end
end

-- For each metric that is to be checked and that the arm has: its measures, and whether the arm must be judged by
-- it. Of the standard metrics, only the first that it has is vital.
local function wanted_of(study, arm)
  local asked, wanted = study.declaration.bands.metrics, {}
  for _, spec in ipairs(asked or STANDARD_METRICS) do
    local measures = metrics.find({ arm }, spec, "test")
    if measures[1] then wanted[#wanted + 1] = { spec = spec, measures = measures, vital = asked or not wanted[1] } end
  end
  return wanted
end

-- A metric of every layer needs one keen band: the deepest layers often reconstruct no better than black.
local function derive_arm(study, arm, seeds, rows)
  if results.trouble(arm) then return results.trouble(arm) end
  local wanted = wanted_of(study, arm)
  if not wanted[1] then check.bad_input("the arm '%s' has no metric to make a band of", arm.name) end
  local own = {}
  for _, metric in ipairs(wanted) do
    local derived = tables.map(metric.measures, function(measure) return bands.derive(study, arm, measure) end)
    local keenest = bands.keenest(tables.map(derived, function(band) return bands.edges(study, arm, band, seeds) end))
    local weakness = not keenest and ("one seed gives no band for %s; set `bands.seeds`"):format(metric.spec)
      or bands.weakness(keenest)
    if weakness and metric.vital then return weakness end
    tables.append(own, derived)
  end
  tables.append(rows, own)
  return bands.idleness(study, arm, own)
end

---@param seeds table<string, integer> by arm: how many a check will use
local function update(study, arms, path, seeds)
  local rows = bands.read(path)
  reports.announce(study, false)
  workers.train(study, workers.tasks(arms))
  results.read(study, arms)
  local untouched = {}
  for _, arm in ipairs(study.arms) do untouched[csv.inert(arm.name)] = true end
  for _, arm in ipairs(arms) do untouched[csv.inert(arm.name)] = nil end
  rows = tables.filter(rows, function(band) return band.scale ~= study.scale or untouched[band.arm] end)
  local faults = tables.map(arms, function(arm)
    local fault = derive_arm(study, arm, seeds[arm.name] or #arm.runs, rows)
    return fault and ("%s: %s."):format(arm.name, fault)
  end)
  fail_with(faults, ("no sound band for %s, so %s is as it was"):format(text.count(#faults, "arm"), path))
  bands.write(path, rows)
  print(("Wrote the bands of %s to %s"):format(text.count(#arms, "arm"), path))
end

local function verdict(arm, metric, fault, numbers)
  return tables.merge(numbers, {
    arm = arm.name, metric = metric, verdict = fault and "FAILED" or "ok",
    fault = fault and ("%s: %s"):format(arm.name, fault) or nil,
  })
end

-- A file may hold bands that `update` would refuse, or fewer seeds may widen them. So one band of each arm,
-- accuracy's if it has one, is cut off where it would let through a network that has learnt little.
local function judge(study, arm, rows)
  local all = tables.map(rows, function(band) return bands.edges(study, arm, band, #arm.runs) end)
  local anchor = tables.find(all, function(edges) return edges.band.metric == "accuracy" end) or bands.keenest(all)
  anchor.low = math.max(anchor.low, anchor.band.mean - anchor.allowed)
  if anchor.band.metric == "loss" then anchor.high = math.min(anchor.high, anchor.band.mean + anchor.allowed) end
  return tables.map(all, function(edges)
    local band, name = edges.band, bands.name(edges.band)
    local estimate = results.estimate(arm, store.measure("test", band.metric, band.layer))
    local value = estimate.mean
    local outside = results.trouble(arm) or estimate.count < #arm.runs and "not measured in every run"
      or not (value >= edges.low and value <= edges.high) and ("%.4f"):format(value)
    local fault = outside and ("%s is %s, and its band is %.4f to %.4f"):format(name, outside, edges.low, edges.high)
      or edges == anchor and anchor.allowed == 0 and "this check cannot fail: the mean of " .. bands.weakness(anchor)
      or edges == anchor and bands.idleness(study, arm, rows)
    return verdict(arm, name, fault, { value = value, low = edges.low, high = edges.high })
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

local function print_verdicts(study, rows)
  print(sheet.terminal {
    title = ("%s, scale=%s: trained afresh and compared with its bands"):format(study.name, study.scale),
    columns = {
      { key = "arm", title = "Arm" },
      { key = "metric", title = "Metric" },
      { key = "value", title = "Value", format = "%.3f" },
      { key = "low", title = "Band from", format = "%.3f" },
      { key = "high", title = "to", format = "%.3f" },
      { key = "verdict", title = "Verdict" },
    },
    rows = rows,
    notes = {},
  })
end

-- What is plainly without a band is refused before any training.
local function bands_by_arm(study, arms, path)
  local rows, by_arm = tables.filter(bands.read(path), function(band) return band.scale == study.scale end), {}
  local function refuse(what)
    check.bad_input("%s has no band for '%s' at scale=%s; --update makes it", path, what, study.scale)
  end
  for _, group in ipairs(tables.group(rows, function(band) return band.arm end)) do by_arm[group.key] = group end
  for _, arm in ipairs(arms) do
    by_arm[arm] = by_arm[csv.inert(arm.name)] or refuse(arm.name)
    if by_arm[arm][1].run ~= store.short(arm.runs[1].id) then
      text.say("%s: its settings or the arithmetic have changed since its bands were made", arm.name)
    end
  end
  for _, spec in ipairs(#arms == #study.arms and study.declaration.bands.metrics or {}) do
    if not tables.find(rows, function(band) return band.metric == spec or bands.name(band) == spec end) then
      refuse(spec)
    end
  end
  return by_arm
end

local function compare(study, arms, path)
  local rows, verdicts = bands_by_arm(study, arms, path), {}
  -- A store of this very program's own: a long check can be resumed, but never with another build's runs.
  local program = files.digest(files.read "/proc/self/exe")
  study.store = ("%s/afresh/%s"):format(study.home, store.short(program))
  local _ <close> = files.lock(study.home .. "/afresh")
  workers.train(study, workers.tasks(arms))
  results.read(study, arms)
  for _, arm in ipairs(arms) do
    tables.append(tables.append(verdicts, judge(study, arm, rows[arm])), unchecked(study, arm, rows[arm]))
  end
  files.remove_folder(study.store)
  print_verdicts(study, verdicts)
  local faults = tables.map(verdicts, function(row) return row.fault end)
  fail_with(faults, ("%d of %s failed"):format(#faults, text.count(#verdicts, "check")))
end

---@param request Request
function regress.command(request)
  local study = opening.open(request, "plan")
  if study.contest then check.bad_input "regress takes a study; a tune's winner may change" end
  local path, asked = study.path:gsub("%.lua$", "") .. ".bands.csv", study.declaration.bands
  if asked.metrics and not asked.metrics[1] then
    check.bad_input "bands.metrics is empty, so nothing would be checked"
  end
  if asked.width and not (asked.width > 0 and asked.width < math.huge) then
    check.bad_input "bands.width is a number of standard errors, above 0"
  end
  for _, spec in ipairs(asked.metrics or {}) do
    check.within("bands", metrics.check, study, study.arms, spec, "test")
  end
  if not request.options.update then return compare(study, opening.must_choose(study, request.options.only), path) end
  local seeds = {}
  for _, arm in ipairs(study.arms) do seeds[arm.name] = #arm.runs end
  if asked.seeds and not study.seeds then
    request.settings.seeds = ("%d"):format(asked.seeds)
    study = opening.open(request, "plan")
  end
  update(study, opening.must_choose(study, request.options.only), path, seeds)
end

return regress
