-- Calls a study's own metrics on an untrained network of every kind, so that a slip shows before anything trains.
local check = require "check"
local config = require "config"
local native = require "native.settings"
local own_metrics = require "study.own_metrics"
local planned = require "store.planned"
local runs = require "native.runs"
local tables = require "tables"
local text = require "text"

local rehearsal = {}

local function measure_name(split, name, layer)
  return ("'%s'%s on the %s split"):format(name, layer and layer ~= 0 and " of layer " .. layer or "", split)
end

local function measure_names(arm)
  local rows = planned.products(arm).metrics
  return tables.map(rows, function(row) return measure_name(row.split, row.name, row.layer) end)
end

local function kind_of(arm)
  local shapes = tostring(arm.given.layers):gsub("%d", "")
  local network = { tostring(arm.given.rule), shapes, arm.layers, arm.test_set }
  return table.concat(tables.join(network, measure_names(arm)), " ")
end

-- Always on the CPU: this process may be on a login node, and must not take a worker's GPU.
local function untrained(arm)
  local given = tables.merge(arm.given, arm.test)
  for _, key in ipairs(config.keys_with "of_machine") do given[key] = nil end
  return runs.create(native.resolve(given))
end

-- The run has measured nothing yet. Until the result is closed, `run:metric` gives 1 for whatever it will measure.
local function pretend_measured(run, arm)
  local methods, will_measure = debug.getmetatable(run).__index, measure_names(arm)
  local real = methods.metric
  function methods.metric(self, ...)
    if self ~= run then return real(self, ...) end
    local wanted = measure_name(...)
    if tables.find(will_measure, function(name) return name == wanted end) then return 1 end
    local skip = planned.settings(arm).skip
    local condition = arm.runs[1].test_id and " under a test-time condition" or ""
    check.reject("the run does not measure %s%s%s", wanted, condition,
      skip ~= "" and ('; it has skip = "%s"'):format(skip) or "")
  end
  return setmetatable({}, { __close = function() methods.metric = real end })
end

---@param arms Arm[] those that are about to be trained or measured
function rehearsal.play(arms)
  local said = false
  local measured = tables.filter(arms, function(arm) return arm.metrics[1] and planned.splits(arm)[1] end)
  for _, alike in ipairs(tables.group(measured, kind_of)) do
    local arm = alike[1]
    local created, run = pcall(untrained, arm) -- a login node may lack the data, or the memory
    if created then
      local split = planned.splits(arm)[1]
      local _ <close> = pretend_measured(run, arm)
      local moment = { epoch = 0, layers = arm.layers, runs = { [split] = runs.show(run, split) } }
      for _, metric in ipairs(arm.metrics) do
        check.within(("arm '%s', before training"):format(arm.name), own_metrics.compute, metric, moment)
      end
    elseif not said then
      said = true
      text.say("The study's own metrics could not be tried here before training: %s", run.message)
    end
  end
end

return rehearsal
