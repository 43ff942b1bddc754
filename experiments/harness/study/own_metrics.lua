-- Metrics that a study defines in Lua. A worker computes them after each epoch, or later from the stored weights,
-- and each has a file in the run's folder that is named after its code. In that file, `through` counts the epochs
-- that were measured from the first on, and `whole` says that those are all.
local check = require "check"
local files = require "native.files"
local fingerprint = require "fingerprint"
local formats = require "native.formats"
local runs = require "native.runs"
local tables = require "tables"

local own_metrics = {}

---@class OwnMetric
---@field name string
---@field compute fun(run: userdata, layer: integer?): number?
---@field by_layer boolean
---@field id string
---@field in_curves boolean? the report needs it for every epoch
---@field in_score boolean? a contest needs it for every rung

local FORMAT = 1

local function names(spec, name)
  return type(spec) == "string" and spec:match "^[^:]*" == name
end

---@param declared table<string, function>? a study's `metrics`
---@param items Item[] its report
---@param score string|function? that of a `tune`
---@return OwnMetric[]
function own_metrics.declare(declared, items, score)
  return tables.map(tables.keys(declared or {}), function(name)
    local compute = declared[name]
    if type(name) ~= "string" or not name:find "^%a[%w_]*$" or type(compute) ~= "function" then
      check.reject "write metrics = { name = function(run) return ... end }, with letters, digits and _ in a name"
    end
    if name == "error" then check.reject "the metric 'error' is 100 minus accuracy; give yours another name" end
    return {
      name = name, compute = compute, id = fingerprint { name, compute }:sub(1, 16),
      by_layer = debug.getinfo(compute, "u").nparams > 1, in_score = type(score) == "function" or names(score, name),
      in_curves = tables.find(items, function(item) return item.verb == "curves" and names(item.y, name) end) ~= nil,
    }
  end)
end

---What a run of this many layers will be measured for.
---@param metrics OwnMetric[]
---@param layers integer
---@param splits string[]
---@return Measure[]
function own_metrics.measures(metrics, layers, splits)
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

---@param metrics OwnMetric[]
---@return string
function own_metrics.ids(metrics)
  return table.concat(tables.map(metrics, function(metric) return metric.id end), " ")
end

---What a worker needs to measure them, if the study has any.
---@param study Study
---@param folder string the run's
---@return table?
function own_metrics.request(study, folder)
  local ids = own_metrics.ids(study.declaration.metrics)
  return ids ~= "" and { path = study.path, scale = study.scale, ids = ids, folder = folder } or nil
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
function own_metrics.has(metrics, folder, condition)
  return not tables.find(metrics, function(metric) return not read(path_of(metric, folder, condition)).ended end)
end

---How many epochs, from the first, have the values that are needed of each epoch.
---@param metrics OwnMetric[]
---@param folder string
---@param is_contest boolean
---@return number # infinity if all have
function own_metrics.history(metrics, folder, is_contest)
  local epochs = math.huge
  for _, metric in ipairs(metrics) do
    local stored = (is_contest and metric.in_score or not is_contest and metric.in_curves)
      and read(path_of(metric, folder))
    if stored and not stored.whole then epochs = math.min(epochs, stored.through or 0) end
  end
  return epochs
end

---@param metrics OwnMetric[]
---@param folder string
---@param condition string?
---@return { epoch: integer, split: string, metric: string, layer: integer?, value: number }[]
function own_metrics.rows(metrics, folder, condition)
  local rows = {}
  for _, metric in ipairs(metrics) do
    for _, row in ipairs(read(path_of(metric, folder, condition)).rows) do
      row.metric, rows[#rows + 1] = metric.name, row
    end
  end
  return rows
end

---@class Moment when a run is looked at
---@field epoch integer
---@field layers integer
---@field ended boolean
---@field condition string?
---@field runs table<string, userdata> the run, as it shows each split that is measured

local function compute(metric, moment, rows)
  for _, measure in ipairs(own_metrics.measures({ metric }, moment.layers, tables.keys(moment.runs))) do
    local place = ("the metric '%s'"):format(metric.name)
    local value = check.within(place, metric.compute, moment.runs[measure.split], measure.layer)
    if value ~= nil and type(value) ~= "number" then
      check.bad_input("%s must return a number, not %s", place, tostring(value))
    end
    if value and math.abs(value) < math.huge then
      rows[#rows + 1] = { epoch = moment.epoch, split = measure.split, layer = measure.layer, value = value }
    end
  end
  return rows
end

---Calls each on an untrained network of every kind, so that a slip shows before anything trains.
---@param metrics OwnMetric[]
---@param arms Arm[]
function own_metrics.rehearse(metrics, arms)
  local kinds = tables.group(arms, function(arm)
    return ("%s %d %s %s"):format(arm.given.rule, arm.layers, arm.test_set, (tostring(arm.given.layers):gsub("%d", "")))
  end)
  for _, alike in ipairs(kinds) do
    local arm = alike[1]
    local created, run = pcall(runs.create, arm.given) -- a dry run may lack the data, or the memory
    for _, metric in ipairs(created and metrics or {}) do
      local ok, fault = pcall(compute, metric, { epoch = 0, layers = arm.layers, runs = { test = run } }, {})
      if not ok and not fault.message:find "the run has not measured" then
        check.within(("arm '%s', before training"):format(arm.name), error, fault, 0)
      end
    end
  end
end

---Measures and stores, in place of whatever an interrupted run left of this epoch.
---@param metrics OwnMetric[]
---@param folder string
---@param moment Moment
function own_metrics.measure(metrics, folder, moment)
  for _, metric in ipairs(metrics) do
    local path = path_of(metric, folder, moment.condition)
    local stored = read(path)
    local is_next = moment.epoch == (stored.through or 0) + 1
    if is_next and not stored.whole or not stored.ended then
      local others = tables.filter(stored.rows, function(row) return row.epoch ~= moment.epoch end)
      local through = is_next and moment.epoch or stored.through
      files.write(path, formats.to_json {
        format = FORMAT, name = metric.name, rows = compute(metric, moment, others), through = through,
        ended = stored.ended or moment.ended, whole = moment.ended and moment.epoch == through,
      })
    end
  end
end

return own_metrics
