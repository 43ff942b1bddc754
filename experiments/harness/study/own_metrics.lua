-- Metrics that a study defines in Lua. A worker computes them after each epoch, or later from the stored weights.
-- Their values are stored under a digest of the function, so a value must follow from that and the run alone.
local built_in = require "native.metrics"
local check = require "check"
local fingerprint = require "study.fingerprint"
local own_values = require "store.own_values"
local sandbox = require "sandbox"
local tables = require "tables"
local text = require "text"

local own_metrics = {}

local FIELDS = {
  compute = "function", label = "string?", unit = "string?", format = "string?", better = "string?",
  low = "number?", high = "number?",
}

local function check_fields(name, given)
  local what = ("the metric '%s'"):format(name)
  check.fields(what, given, FIELDS)
  if given.better and given.better ~= "high" and given.better ~= "low" then
    check.reject("%s needs 'better' to be \"high\" or \"low\", not '%s'", what, given.better)
  end
  for _, key in ipairs { "label", "unit" } do
    if given[key] and not text.is_label(given[key]) then
      check.reject("%s needs its %s to be %s", what, key, text.LABEL_RULE)
    end
  end
  if given.format and not given.format:find "^%%%.%d[efg]$" then
    check.reject("%s needs a format such as \"%%.2f\", not '%s'", what, given.format)
  end
  return given
end

local function declare(name, given, items)
  if type(name) ~= "string" or not name:find "^%a[%w_]*$" or (type(given) ~= "function" and type(given) ~= "table") then
    check.reject "write metrics = { name = function(run) return ... end }, with letters, digits and _ in a name"
  end
  if name == "error" then check.reject "the metric 'error' is 100 minus accuracy; give yours another name" end
  local metric = tables.merge({ name = name, label = name, unit = "" },
    type(given) == "table" and check_fields(name, given) or { compute = given })
  metric.heading = metric.unit ~= "" and ("%s (%s)"):format(metric.label, metric.unit) or metric.label
  metric.by_layer = debug.getinfo(metric.compute, "u").nparams > 1
  metric.in_curves = tables.find(items, function(item)
    return item.verb == "curves" and type(item.y) == "string" and item.y:match "^[^:]*" == name
  end) ~= nil
  return metric
end

---@param declared table<string, function|table>? a study's `metrics`
---@param items Item[] its report
---@return OwnMetric[] # without their ids
function own_metrics.declare(declared, items)
  return tables.map(tables.keys(declared or {}), function(name) return declare(name, declared[name], items) end)
end

---Gives each its id. The script must have ended, since until then it may change what a metric uses.
---@param metrics OwnMetric[]
function own_metrics.identify(metrics)
  for _, metric in ipairs(metrics) do
    local place = ("the metric '%s'"):format(metric.name)
    metric.id = check.within(place, fingerprint.digest, metric.compute, metric.name):sub(1, 16)
  end
end

---@param metrics OwnMetric[]
---@param name any
---@return OwnMetric?
function own_metrics.named(metrics, name)
  return tables.find(metrics, function(metric) return metric.name == name end)
end

---Which end of a metric wins, be it the study's own or built in.
---@param metrics OwnMetric[]
---@param name string
---@return "high"|"low"
function own_metrics.better(metrics, name)
  local about = own_metrics.named(metrics, name) or built_in.describe(name) or {}
  return about.better or "high"
end

---What a worker needs to measure an arm's own metrics, if it has any.
---@param arm Arm
---@param folder string the run's
---@return MetricsRequest?
function own_metrics.request(arm, folder)
  local study, ids = arm.study, {}
  for _, metric in ipairs(arm.metrics) do ids[metric.name] = metric.id end
  if not next(ids) then return nil end
  return { path = study.path, scale = study.scale, overrides = study.overrides, ids = ids, folder = folder }
end

---@class Moment when a run is looked at
---@field epoch integer
---@field layers integer
---@field ended boolean
---@field condition string?
---@field runs table<string, userdata> the run, as it shows each split that is measured

local function call(metric, run, layer, epoch)
  math.randomseed(run:settings().seed, epoch)
  local value = sandbox.sealed("a stored value would not follow it", metric.compute, run, layer)
  if value ~= nil and type(value) ~= "number" then
    check.bad_input("it must return a number, not %s", tostring(value))
  end
  return value
end

local function refuse_memory(before, after)
  for name in tables.sorted(tables.merge(before, after)) do
    if before[name] ~= after[name] then
      check.bad_input("it changes what '%s' holds, and a run that is stopped and resumed would lose that. "
        .. "Keep to variables that are local to the function", name)
    end
  end
end

---@param metric OwnMetric
---@param moment Moment
---@return { epoch: integer, split: string, layer: integer?, value: number }[]
function own_metrics.compute(metric, moment)
  return check.within(("the metric '%s'"):format(metric.name), function()
    local rows, before = {}, fingerprint.state(metric.compute)
    for _, measure in ipairs(own_values.measures({ metric }, moment.layers, tables.keys(moment.runs))) do
      local value = call(metric, moment.runs[measure.split], measure.layer, moment.epoch)
      if value and math.abs(value) < math.huge then
        rows[#rows + 1] = { epoch = moment.epoch, split = measure.split, layer = measure.layer, value = value }
      end
    end
    refuse_memory(before, fingerprint.state(metric.compute))
    return rows
  end)
end

---Measures and stores, in place of whatever an interrupted run left of this epoch.
---@param metrics OwnMetric[]
---@param folder string
---@param moment Moment
function own_metrics.measure(metrics, folder, moment)
  for _, metric in ipairs(metrics) do
    local stored = own_values.read(metric, folder, moment.condition)
    local is_next = moment.epoch == (stored.through or 0) + 1
    local fills_gap = is_next and not stored.whole
    if fills_gap or not stored.ended or moment.condition then
      local others = tables.filter(stored.rows, function(row) return row.epoch ~= moment.epoch end)
      local through = is_next and moment.epoch or stored.through
      own_values.write(metric, folder, moment.condition, {
        rows = tables.append(others, own_metrics.compute(metric, moment)), through = through,
        ended = stored.ended or moment.ended, whole = moment.ended and moment.epoch == through,
      })
    end
  end
end

return own_metrics
