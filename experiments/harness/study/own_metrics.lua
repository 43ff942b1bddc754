-- Metrics that a study defines in Lua. A worker computes them after each epoch, or later from the stored weights.
-- Their values are stored under a digest of the function, so a value must follow from that and the run alone.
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

local function declare(name, given)
  if type(name) ~= "string" or not name:find "^%a[%w_]*$" or (type(given) ~= "function" and type(given) ~= "table") then
    check.reject "write metrics = { name = function(run) return ... end }, with letters, digits and _ in a name"
  end
  if name == "error" then check.reject "the metric 'error' is 100 minus accuracy; give yours another name" end
  local metric = tables.merge({ name = name, label = name, unit = "" },
    type(given) == "table" and check_fields(name, given) or { compute = given })
  metric.heading = metric.unit ~= "" and ("%s (%s)"):format(metric.label, metric.unit) or metric.label
  metric.by_layer = debug.getinfo(metric.compute, "u").nparams > 1
  return metric
end

---@param declared table<string, function|table>? a study's `metrics`
---@return OwnMetric[] # without their ids
function own_metrics.declare(declared)
  return tables.map(tables.keys(declared or {}), function(name) return declare(name, declared[name]) end)
end

---Gives each its id. The script must have ended, since until then it may change what a metric uses.
---@param metrics OwnMetric[]
function own_metrics.identify(metrics)
  for _, metric in ipairs(metrics) do
    local place = ("the metric '%s'"):format(metric.name)
    metric.id = check.within(place, fingerprint.digest, metric.compute, metric.name):sub(1, 16)
  end
end

---@class Goal what early stopping goes by
---@field name string of an own metric
---@field layer integer?

---Where `stop_on` names an own metric, the run depends on its code, so that goes into the setting and the run's id.
---@param arm Arm
function own_metrics.bind_stopping(arm)
  local spec = arm.given.stop_on
  local name, layer = tostring(spec):match "^([%w_]+):?(%d*)$"
  local metric = own_values.named(arm.metrics, name)
  if not metric then return end
  if not metric.better then
    check.bad_input("stop_on: say which end of '%s' is better, as in %s = { better = \"high\", compute = ... }", name,
      name)
  end
  if layer ~= "" and not metric.by_layer then check.bad_input("stop_on: '%s' is not measured by layer", name) end
  arm.goal = { name = name, layer = math.tointeger(tonumber(layer)) }
  arm.written.stop_on, arm.given.stop_on = spec, ("%s@%s-%s"):format(spec, metric.id, metric.better)
end

---Whether the values of a run's first epochs hold for a run of more epochs.
---@param metric OwnMetric
---@return boolean
function own_metrics.ignores_epochs(metric)
  return not fingerprint.text(metric.compute):find "%f[%w_]epochs%f[^%w_]"
end

---What a worker needs to measure an arm's own metrics, if it has any.
---@param arm Arm
---@param folder string the run's
---@param shorter string? the folder of the run that it goes on from
---@return MetricsRequest?
function own_metrics.request(arm, folder, shorter)
  local study, ids = arm.study, {}
  for _, metric in ipairs(arm.metrics) do ids[metric.name] = metric.id end
  return next(ids) and {
    path = study.path, scale = study.scale, overrides = study.overrides, ids = ids, goal = arm.goal, folder = folder,
    shorter = shorter,
  }
end

---@class Moment when a run is looked at
---@field epoch integer that the weights are from
---@field epochs_done integer more than that, after early stopping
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

return own_metrics
