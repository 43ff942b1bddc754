-- `dbpc regress`: compares a study's first steps, and its results when trained afresh, with what was recorded.
local band_check = require "study.regress.band_check"
local bands = require "study.regress.bands"
local check = require "check"
local opening = require "study.opening"
local recorded = require "study.regress.recorded"
local reports = require "store.reports"
local steps = require "study.regress.steps"
local table_text = require "plots.text.table_text"
local tables = require "tables"
local text = require "text"
local tuning = require "study.tuning"
local workers = require "study.workers"

local regress = {}

local function say_all(faults)
  for _, fault in ipairs(faults) do text.say("%s", fault) end
end

local function named_as(arms, models)
  local wanted = {}
  for _, model in ipairs(models) do wanted[model.name] = true end
  return tables.filter(arms, function(arm) return wanted[arm.name] end)
end

-- The study's arms that these candidates of a tune would become.
local function arms_from(study, candidates)
  local declared = {}
  for _, candidate in ipairs(candidates) do declared[candidate.declared] = true end
  return tables.filter(study.arms, function(arm) return declared[arm.declared] end)
end

local function choose(study, arms, only)
  opening.must_choose(study, only)
  local chosen = opening.chosen(arms, only)
  if not chosen[1] then check.bad_input("--only '%s' matches no winner of the tune", only) end
  return chosen
end

local function find_winners(study)
  reports.announce(study, false)
  tuning.play(study, study.contest, function(entrants, last_epoch)
    workers.train(study, workers.tasks(entrants), last_epoch)
  end)
  if not study.contest.winners[1] then check.failure "the tune has no winner, so nothing was recorded" end
  return arms_from(study, study.contest.winners)
end

-- The bands may have more seeds than a check.
local function with_seeds_of_bands(study, request)
  local seeds = study.declaration.bands.seeds
  if not seeds or study.seeds then return study end
  local settings = tables.merge(request.settings, { seeds = ("%d"):format(seeds) })
  return opening.open(tables.merge(request, { settings = settings }), "plan")
end

local function update(study, request)
  local all = study.contest and find_winners(study) or study.arms
  local arms, records = choose(study, all, request.options.only), {}
  local function add(form, what, rows, faults)
    say_all(faults)
    if faults[1] then check.failure("no sound %s for %s, so nothing was written", what, text.count(#faults, "arm")) end
    records[#records + 1] = { form = form, what = what, rows = rows }
  end
  recorded.read(study, steps.FORM) -- a damaged file stops the command before it trains
  if not request.options.steps then
    recorded.read(study, bands.FORM)
    local wider = with_seeds_of_bands(study, request)
    add(bands.FORM, "bands", band_check.derive(wider, named_as(wider.arms, arms), arms))
  end
  add(steps.FORM, "first steps", steps.record(study, arms))
  local untouched = tables.filter(all, function(arm) return not named_as(arms, { arm })[1] end)
  for _, record in ipairs(records) do
    recorded.replace(study, record.form, record.rows, untouched)
    print(("Wrote the %s of %s to %s"):format(record.what, text.count(#arms, "arm"), recorded.path(study, record.form)))
  end
end

-- A tune is not searched again. Its winners are those that --update found, one for each group of candidates.
local function recorded_winners(study, form, rows)
  local winners = {}
  for _, group in ipairs(study.contest.groups) do
    local arms = arms_from(study, group)
    local found = tables.filter(arms, function(arm) return rows[recorded.name(arm)] end)
    if not found[1] then
      check.bad_input("%s has no winner among %s at scale=%s; --update finds it", recorded.path(study, form),
        text.some(tables.map(arms, function(arm) return arm.name end), 3), study.scale)
    end
    tables.append(winners, found)
  end
  return winners
end

-- Faults are said at once, since the training that follows may take hours.
local function check_steps(study, arms, rows)
  local verdicts, unrecorded = {}, {}
  for _, arm in ipairs(arms) do
    local own = rows[recorded.name(arm)]
    local fault = own and steps.difference(study, arm, own)
    if fault then text.say("%s: %s.", arm.name, fault) end
    if own then
      verdicts[#verdicts + 1] = { arm = arm.name, metric = "first steps", verdict = fault and "FAILED" or "ok" }
    else
      unrecorded[#unrecorded + 1] = arm.name
    end
  end
  if unrecorded[1] then
    text.say("Only the bands of %s are checked; --update --steps records first steps too.", text.some(unrecorded, 3))
  end
  return verdicts
end

local function print_verdicts(study, verdicts)
  print(table_text.terminal {
    title = ("%s, scale=%s: compared with what --update recorded"):format(study.name, study.scale),
    columns = {
      { key = "arm", title = "Arm" },
      { key = "metric", title = "Checked" },
      { key = "value", title = "Value", format = "%.3f", optional = true },
      { key = "low", title = "Band from", format = "%.3f", optional = true },
      { key = "high", title = "to", format = "%.3f", optional = true },
      { key = "verdict", title = "Verdict" },
    },
    rows = verdicts,
    notes = {},
  })
end

local function compare(study, request)
  local only_steps = request.options.steps
  local form = only_steps and steps.FORM or bands.FORM
  local rows = recorded.by_arm(study, form)
  local all = study.contest and recorded_winners(study, form, rows) or study.arms
  local arms = choose(study, all, request.options.only)
  for _, arm in ipairs(arms) do
    if not rows[recorded.name(arm)] then
      check.bad_input("%s has no %s for '%s' at scale=%s; --update makes it", recorded.path(study, form),
        only_steps and "record of first steps" or "band", arm.name, study.scale)
    end
  end
  if not only_steps then band_check.prepare(study, arms, rows, #arms == #all) end
  local verdicts = check_steps(study, arms, only_steps and rows or recorded.by_arm(study, steps.FORM))
  if not only_steps then tables.append(verdicts, band_check.compare(study, arms, rows)) end
  print_verdicts(study, verdicts)
  say_all(tables.map(verdicts, function(verdict) return verdict.fault end))
  local failed = tables.filter(verdicts, function(verdict) return verdict.verdict ~= "ok" end)
  if failed[1] then check.failure("%d of %s failed", #failed, text.count(#verdicts, "check")) end
end

---@param request Request
function regress.command(request)
  local study = opening.open(request, "plan")
  band_check.check_fields(study)
  if request.options.update then return update(study, request) end
  compare(study, request)
end

return regress
