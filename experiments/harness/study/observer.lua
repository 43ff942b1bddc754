-- A worker's side of a study's own metrics. It reads the study's file again, since a function cannot be sent.
local check = require "check"
local own_metrics = require "study.own_metrics"
local own_values = require "store.own_values"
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

---@class History a metric's values in one run. It is written only with the run's checkpoints, as it may be long.
---@field by_epoch table<integer, table[]> rows
---@field through integer? as in its file
---@field ended boolean?
---@field whole boolean?
---@field unsaved boolean?

-- A run that goes on from a shorter one starts with all but that one's last epoch, which it measures again.
local function read_history(metric, request, condition)
  local stored = own_values.read(metric, request.folder, condition)
  local inherits = request.shorter and not (condition or stored.through)
  if inherits then
    local earlier = own_values.read(metric, request.shorter)
    local through = (earlier.through or 1) - 1
    stored = { rows = tables.filter(earlier.rows, function(row) return row.epoch <= through end), through = through }
  end
  local history = {
    by_epoch = {}, through = stored.through, ended = stored.ended, whole = stored.whole, unsaved = inherits,
  }
  for _, rows in ipairs(tables.group(stored.rows, function(row) return row.epoch end)) do
    history.by_epoch[rows.key] = rows
  end
  return history
end

local function write_history(metric, request, history, condition)
  if not history.unsaved then return end
  local rows = {}
  for _, of_epoch in tables.sorted(history.by_epoch) do tables.append(rows, of_epoch) end
  own_values.write(metric, request.folder, condition, {
    rows = rows, through = history.through, ended = history.ended, whole = history.whole,
  })
  history.unsaved = false
end

-- It takes the place of whatever an interrupted run left of this epoch.
local function extend(history, metric, moment)
  local is_next = moment.epoch == (history.through or 0) + 1
  local through = is_next and moment.epoch or history.through
  local whole = moment.ended and through == moment.epochs_done
  local adds_nothing = history.ended and (history.whole or not (is_next or whole))
  if adds_nothing and not moment.condition then return end
  history.by_epoch[moment.epoch] = own_metrics.compute(metric, moment)
  history.through, history.whole, history.ended = through, whole, history.ended or moment.ended
  history.unsaved = true
end

-- Higher is better. Without a layer, it is the highest that has a value.
local function score_of(rows, metric, goal)
  local value
  for _, row in ipairs(rows or {}) do
    if row.split == "validation" and row.layer == (goal.layer or row.layer) then value = row.value end
  end
  return value and (metric.better == "low" and -value or value)
end

---@param request MetricsRequest
---@return OwnMetric[]
local function load_metrics(request)
  local source = tables.merge(request, { text = sandbox.read(request.path), quiet = true, opened = {} })
  local declared = script.load(source, false).metrics
  return tables.map(tables.keys(request.ids), function(name)
    local metric = own_values.named(declared, name)
    if metric and metric.id == request.ids[name] then return metric end
    check.failure("the metric '%s' of %s, or a value that it uses, changed while the study was running; "
      .. "repeat the command", name, request.path)
  end)
end

---@class Observer
---@field measure fun(moment: Moment): number? gives the score for early stopping
---@field store fun()

---@param request MetricsRequest
---@return Observer
function observer.start(request)
  local metrics, histories = load_metrics(request), {}
  local function history_of(metric, condition)
    if condition then return read_history(metric, request, condition) end
    histories[metric] = histories[metric] or read_history(metric, request)
    return histories[metric]
  end
  local function measure(moment)
    local score
    for _, metric in ipairs(metrics) do
      local history = history_of(metric, moment.condition)
      extend(history, metric, moment)
      if moment.ended then write_history(metric, request, history, moment.condition) end
      local is_goal = request.goal and request.goal.name == metric.name
      if is_goal then score = score_of(history.by_epoch[moment.epoch], metric, request.goal) end
    end
    return score
  end
  local function store()
    for _, metric in ipairs(metrics) do write_history(metric, request, history_of(metric)) end
  end
  return { measure = measure, store = store }
end

return observer
