-- Metrics that a study defines in Lua. A worker computes them after each epoch, or later from the stored weights,
-- and each has a file in the run's folder that is named after its code.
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

local FORMAT = 1

---@param declared table<string, function>? a study's `metrics`
---@return OwnMetric[]
function own_metrics.declare(declared)
  return tables.map(tables.keys(declared or {}), function(name)
    local compute = declared[name]
    if type(name) ~= "string" or not name:find "^%a[%w_]*$" or type(compute) ~= "function" then
      check.reject "write metrics = { name = function(run) return ... end }, with letters, digits and _ in a name"
    end
    local by_layer = debug.getinfo(compute, "u").nparams > 1
    return { name = name, compute = compute, by_layer = by_layer, id = fingerprint { name, compute }:sub(1, 16) }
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
    if not stored.ended then
      local earlier = tables.filter(stored.rows, function(row) return row.epoch < moment.epoch end)
      local rows = compute(metric, moment, earlier)
      files.write(path, formats.to_json { format = FORMAT, name = metric.name, ended = moment.ended, rows = rows })
    end
  end
end

return own_metrics
