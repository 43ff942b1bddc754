-- A worker's side of a study's own metrics. It reads the study's file again, since a function cannot be sent.
local check = require "check"
local own_metrics = require "study.own_metrics"
local sandbox = require "sandbox"
local script = require "study.script"
local tables = require "tables"

local observer = {}

---@class MetricsRequest
---@field path string the study's
---@field scale string
---@field overrides Settings from the command line
---@field ids table<string, string> of the metrics to measure, by name
---@field goal Goal?
---@field folder string the run's
---@field shorter string? the folder of the run that it goes on from

---@param request MetricsRequest
---@return fun(moment: Moment): number? # measures, and gives the score for early stopping
function observer.start(request)
  local source = tables.merge(request, { text = sandbox.read(request.path), quiet = true, opened = {} })
  local declared = script.load(source, false).metrics
  local metrics = tables.map(tables.keys(request.ids), function(name)
    local metric = own_metrics.named(declared, name)
    if metric and metric.id == request.ids[name] then return metric end
    check.failure("the metric '%s' of %s, or a value that it uses, changed while the study was running; "
      .. "repeat the command", name, request.path)
  end)
  return function(moment)
    for _, metric in ipairs(metrics) do own_metrics.measure(metric, request, moment) end
    if request.goal then
      return own_metrics.score(own_metrics.named(metrics, request.goal.name), request, moment.epoch)
    end
  end
end

return observer
