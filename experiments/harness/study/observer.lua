-- A worker's side of a study's own metrics. It reads the study's file again, since a function cannot be sent.
local check = require "check"
local own_metrics = require "study.own_metrics"
local sandbox = require "sandbox"
local script = require "study.script"
local tables = require "tables"

local observer = {}

---@param request { path: string, scale: string, ids: string, folder: string } from `own_metrics.request`
---@return fun(moment: Moment)
function observer.start(request)
  local source = { path = request.path, text = sandbox.read(request.path), scale = request.scale, overrides = {} }
  local metrics = script.load(tables.merge(source, { quiet = true }), false).metrics
  if own_metrics.ids(metrics) ~= request.ids then
    check.failure("the metrics of %s changed while the study was running; repeat the command", request.path)
  end
  return function(moment) own_metrics.measure(metrics, request.folder, moment) end
end

return observer
