-- Metrics that a study defines in Lua. A worker computes them after each epoch, or later from the stored weights.
local check = require "check"
local fingerprint = require "fingerprint"
local own_values = require "store.own_values"
local runs = require "native.runs"
local tables = require "tables"

local own_metrics = {}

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

---@class Moment when a run is looked at
---@field epoch integer
---@field layers integer
---@field ended boolean
---@field condition string?
---@field runs table<string, userdata> the run, as it shows each split that is measured

local function compute(metric, moment, rows)
  for _, measure in ipairs(own_values.measures({ metric }, moment.layers, tables.keys(moment.runs))) do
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
    local stored = own_values.read(metric, folder, moment.condition)
    local is_next = moment.epoch == (stored.through or 0) + 1
    if is_next and not stored.whole or not stored.ended then
      local others = tables.filter(stored.rows, function(row) return row.epoch ~= moment.epoch end)
      local through = is_next and moment.epoch or stored.through
      own_values.write(metric, folder, moment.condition, {
        rows = compute(metric, moment, others), through = through,
        ended = stored.ended or moment.ended, whole = moment.ended and moment.epoch == through,
      })
    end
  end
end

return own_metrics
