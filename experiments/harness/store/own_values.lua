-- The stored values of a study's own metrics. Each metric has a file in the run's folder that is named after its
-- code. In that file, `through` counts the epochs that were measured from the first on, and `whole` says that those
-- are all.
local check = require "check"
local files = require "native.files"
local formats = require "native.formats"
local tables = require "tables"

local own_values = {}

---@class OwnMetric
---@field name string
---@field compute fun(run: userdata, layer: integer?): number?
---@field label string
---@field unit string
---@field heading string the label and the unit
---@field format string?
---@field better "high"|"low"|nil
---@field low number? the least that it can be
---@field high number?
---@field by_layer boolean
---@field id string
---@field in_curves boolean? the report needs it for every epoch

local FORMAT = 1

---@param metrics OwnMetric[]
---@param name any
---@return OwnMetric?
function own_values.named(metrics, name)
  return tables.find(metrics, function(metric) return metric.name == name end)
end

---A study's metric takes the place of a built-in one of its name, so that a new built-in one breaks no study.
---@param metrics OwnMetric[]
---@param rows { metric: string }[] of built-in metrics
---@return table[] # those that stay
function own_values.unhidden(metrics, rows)
  if not metrics[1] then return rows end
  return tables.filter(rows, function(row) return not own_values.named(metrics, row.metric) end)
end

---What a run of this many layers will be measured for.
---@param metrics OwnMetric[]
---@param layers integer
---@param splits string[]
---@return Measure[]
function own_values.measures(metrics, layers, splits)
  local measures = {}
  for _, metric in ipairs(metrics) do
    for _, split in ipairs(splits) do
      for layer = 2, metric.by_layer and layers or 2 do
        measures[#measures + 1] = { split = split, metric = metric.name, layer = metric.by_layer and layer or nil }
      end
    end
  end
  return measures
end

local function path_of(metric, folder, condition)
  return ("%s/metric-%s%s.json"):format(folder, metric.id, condition and "-" .. condition:sub(1, 16) or "")
end

local function read(path)
  if not files.exists(path) then return { rows = {} } end
  local stored = check.within(path, formats.parse_json, files.read(path))
  if stored.format ~= FORMAT or type(stored.rows) ~= "table" then
    check.bad_input("%s is damaged or from another version of dbpc; remove it to have it measured again", path)
  end
  return stored
end

---Whether a run that has ended was measured for all of them.
---@param metrics OwnMetric[]
---@param folder string
---@param condition string? the id of a test-time condition
---@return boolean
function own_values.has(metrics, folder, condition)
  return not tables.find(metrics, function(metric) return not read(path_of(metric, folder, condition)).ended end)
end

---How many epochs, from the first, have the values that are needed of each epoch.
---@param metrics OwnMetric[]
---@param folder string
---@param is_contest boolean a trial has only the metrics that its score needs
---@return number # infinity if all have
function own_values.history(metrics, folder, is_contest)
  local epochs = math.huge
  for _, metric in ipairs(metrics) do
    local stored = (is_contest or metric.in_curves) and read(path_of(metric, folder))
    if stored and not stored.whole then epochs = math.min(epochs, stored.through or 0) end
  end
  return epochs
end

---@param metrics OwnMetric[]
---@param folder string
---@param condition string?
---@return { epoch: integer, split: string, metric: string, layer: integer?, value: number }[]
function own_values.rows(metrics, folder, condition)
  local rows = {}
  for _, metric in ipairs(metrics) do
    for _, row in ipairs(read(path_of(metric, folder, condition)).rows) do
      row.metric, rows[#rows + 1] = metric.name, row
    end
  end
  return rows
end

---@param metric OwnMetric
---@param folder string
---@param condition string?
---@return table # what is stored of it
function own_values.read(metric, folder, condition)
  return read(path_of(metric, folder, condition))
end

---@param metric OwnMetric
---@param folder string
---@param condition string?
---@param stored table
function own_values.write(metric, folder, condition, stored)
  local whole = tables.merge(stored, { format = FORMAT, name = metric.name })
  files.write(path_of(metric, folder, condition), formats.to_json(whole))
end

return own_values
