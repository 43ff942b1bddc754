-- The files that every report writes for other programs: every arm and every run at its end, and every epoch.
local csv = require "csv"
local fields = require "plots.fields"
local metrics = require "plots.metrics"
local planned = require "store.planned"
local results = require "store.results"
local store = require "store.runs"
local tables = require "tables"

local records = {}

local SUMMARY_COLUMNS = {
  "arm", "split", "metric", "layer", "seeds", "epochs", "mean", "sd", "ci_low", "ci_high",
  "diverged", "collapsed", "missing", "parameters", "reduced",
}
local RUN_COLUMNS = { "arm", "seed", "run", "outcome", "epochs", "split", "metric", "layer", "value" }

-- An arm or a run without results still gets a row, so that nobody overlooks it.
local function foremost_of(arm)
  return { store.measure("test", metrics.foremost { arm }) }
end

-- A column of this name holds the setting already.
local SAME_MEANING = { epochs = true, seed = true }

---A column for each axis of the arms. One whose name is taken becomes NAME_axis.
---@param arms Arm[]
---@param taken string[]
---@return { key: string, field: string }[]
function records.axes(arms, taken)
  local is_taken = {}
  for _, key in ipairs(taken) do is_taken[key] = true end
  return tables.map(fields.axes(arms), function(field)
    if is_taken[field] and SAME_MEANING[field] then return nil end
    return { field = field, key = is_taken[field] and field .. "_axis" or field }
  end)
end

-- `add_lines` gives the cells of `columns`, and the axes follow them.
local function file_of(arms, columns, add_lines)
  local axes = records.axes(arms, columns)
  local lines = {
    csv.format(tables.join(columns, tables.map(axes, function(axis) return axis.key end)), {}),
  }
  for _, arm in ipairs(arms) do
    local ending = table.concat(tables.map(axes,
      function(axis) return "," .. csv.cell(planned.field(arm, axis.field)) end)) .. "\n"
    add_lines(arm, function(...) lines[#lines + 1] = table.concat({ ... }, ",") .. ending end)
  end
  return table.concat(lines)
end

local function cells(...)
  local row = table.pack(...)
  for at = 1, row.n do row[at] = csv.cell(row[at]) end
  return table.concat(row, ",")
end

local spelt = setmetatable({}, { __index = function(known, measure)
  known[measure] = cells(measure.split, measure.metric, measure.layer)
  return known[measure]
end })

local function add_summary(arm, add)
  local name, counts = csv.cell(arm.name), arm.counts
  local rest = cells(counts.diverged, counts.collapsed, counts.missing, arm.parameters, arm.reduction)
  for _, measure in ipairs(arm.measures[1] and arm.measures or foremost_of(arm)) do
    local estimate = results.estimate(arm, measure)
    add(name, spelt[measure],
      cells(estimate.count, arm.epochs, estimate.mean, estimate.sd, estimate.low, estimate.high), rest)
  end
end

local function add_runs(arm, add)
  for _, run in ipairs(arm.runs) do
    local start = cells(arm.name, run.seed, store.path(run), run.outcome, run.epochs_done)
    for _, measure in ipairs(run.values and arm.measures or foremost_of(arm)) do
      add(start, spelt[measure], csv.cell(results.value(run, measure)))
    end
  end
end

local function history_of(arms, step, source)
  return file_of(arms, { "arm", "seed", step, "split", "metric", "layer", "value" }, function(arm, add)
    for _, run in ipairs(arm.runs) do
      local start = cells(arm.name, run.seed)
      for _, measure in ipairs(arm.measures) do
        for at, value in tables.sorted(results.history(run[source], measure)) do
          add(start, at, spelt[measure], csv.cell(value))
        end
      end
    end
  end)
end

---@param page Page
function records.write(page)
  page:write("summary.csv", file_of(page.arms, SUMMARY_COLUMNS, add_summary))
  page:write("runs.csv", file_of(page.arms, RUN_COLUMNS, add_runs))
  page:write("epochs.csv", history_of(page.arms, "epoch", "values"))
  if tables.find(page.arms, function(arm) return arm.runs[1].batches end) then
    page:write("batches.csv", history_of(page.arms, "batch", "batches"))
  end
end

return records
