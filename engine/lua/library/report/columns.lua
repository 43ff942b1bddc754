-- The columns that several tables share.
local metrics = require "report.metrics"
local notes = require "report.notes"
local results = require "report.results"
local text = require "text"

local columns = {}

---How an arm was run. `columns.protocol_of` fills them.
---@type Column[]
columns.PROTOCOL = {
  { key = "parameters", title = "Parameters", format = text.grouped },
  { key = "seeds", title = "Seeds", format = "%d" },
  { key = "epochs", title = "Epochs", format = "%d" },
  { key = "note", title = "Note", optional = true },
}

---@param arm Measured
---@return table # a row to add to
function columns.protocol_of(arm)
  return {
    arm = arm.name, parameters = arm.parameters, seeds = results.seeds(arm), epochs = arm.epochs,
    note = notes.brief(arm),
  }
end

---Puts an arm's mean and margin in a row under `key`, and its all-black floor under KEY_black.
---@param row table
---@param key string
---@param arm Measured
---@param measure Measure
function columns.put(row, key, arm, measure)
  local estimate = results.estimate(arm, measure)
  row[key], row[key .. "_ci95"] = estimate.mean, estimate.margin
  row[key .. "_black"] = estimate.mean and results.estimate(arm, metrics.floor(measure)).mean
end

---The columns that show what `put` put.
---@param key string
---@param title string
---@param measure Measure
---@return Column[]
function columns.of_measure(key, title, measure)
  local format = metrics.format(measure.metric)
  return {
    { key = key, title = title, format = format, margin = true },
    metrics.floor(measure) and { key = key .. "_black", title = "Black", format = format },
  }
end

columns.FLOOR_NOTE = "Black: what an all-black image scores on the scale to its left."

return columns
