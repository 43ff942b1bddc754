-- summary.csv and runs.csv, which every report writes: the final epoch of every arm and of every run.
local csv = require "csv"
local plan = require "study.plan"
local results = require "report.results"
local store = require "study.store"
local tables = require "tables"

local SUMMARY_COLUMNS = {
  "arm", "split", "metric", "layer", "seeds", "epochs", "mean", "sd", "ci_low", "ci_high",
  "diverged", "collapsed", "missing", "parameters", "reduced",
}
local RUN_COLUMNS = { "arm", "seed", "run", "outcome", "epochs", "split", "metric", "layer", "value" }

-- An arm or a run without results still gets a row, so that nobody overlooks it.
local NOTHING = { store.measure("test", "accuracy") }

local function summary_of(arms)
  local columns, rows = tables.merge(SUMMARY_COLUMNS), {}
  for _, arm in ipairs(arms) do tables.append(columns, arm.axes) end
  columns = tables.unique(columns)
  for _, arm in ipairs(arms) do
    local shared = { arm = arm.name, epochs = arm.epochs, parameters = arm.parameters, reduced = arm.reduction }
    for at = #SUMMARY_COLUMNS + 1, #columns do shared[columns[at]] = plan.field(arm, columns[at]) end
    for outcome, count in pairs(arm.counts) do shared[outcome] = count end
    for _, measure in ipairs(arm.measures[1] and arm.measures or NOTHING) do
      local estimate = results.estimate(arm, measure)
      rows[#rows + 1] = setmetatable({
        split = measure.split, metric = measure.metric, layer = measure.layer, seeds = estimate.count,
        mean = estimate.mean, sd = estimate.sd, ci_low = estimate.low, ci_high = estimate.high,
      }, { __index = shared })
    end
  end
  return csv.format(columns, rows)
end

local function runs_of(arms)
  local rows = {}
  for _, arm in ipairs(arms) do
    for _, run in ipairs(arm.runs) do
      for _, measure in ipairs(run.values and arm.measures or NOTHING) do
        rows[#rows + 1] = {
          arm = arm.name, seed = run.seed, run = store.FOLDER .. "/" .. store.short(run.id), outcome = run.outcome,
          epochs = run.epochs_done, split = measure.split, metric = measure.metric, layer = measure.layer,
          value = results.value(run, measure),
        }
      end
    end
  end
  return csv.format(RUN_COLUMNS, rows)
end

---@param page Page
return function(page)
  page:write("summary.csv", summary_of(page.arms))
  page:write("runs.csv", runs_of(page.arms))
end
