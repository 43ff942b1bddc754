-- A tune's score: what it needs of a trial, and its value. Only the validation split is ever read here.
local built_in = require "native.metrics"
local check = require "check"
local fingerprint = require "study.fingerprint"
local metrics = require "plots.metrics"
local planned = require "store.planned"
local store = require "store.runs"
local tables = require "tables"

local score = {}

---@class Ask what a score asks for
---@field name string
---@field layer integer?
---@field condition Settings? test-time settings
---@field complement_of string? the stored metric, which leaves this one of 100
---@field is_final boolean? it is measured only once a trial has ended

---What `score` and `keep` get.
---@param arm Arm
---@return Settings
function score.settings_of(arm)
  return tables.merge(arm.labels, planned.values(arm))
end

---@param look_up fun(ask: Ask): number
local function evaluate(rules, arm, look_up)
  local function metric(name, layer, condition)
    if type(layer) == "table" then layer, condition = nil, layer end
    local about = metrics.about(tostring(name), arm.study)
    layer, condition = layer or about.by_layer and arm.layers, condition or (rules.trial or {}).test
    return look_up {
      name = tostring(name), layer = layer or nil, condition = condition, complement_of = about.complement_of,
      is_final = condition ~= nil or about.at_the_end,
    }
  end
  local given = rules.score
  if type(given) == "string" then return metric(metrics.parse(given)) end
  return check.within("tune's score", given, metric, score.settings_of(arm))
end

---Tries the score on stand-in values, to see what it asks for. Any fault may be due to those.
---@param rules Tuning
---@param arm Arm
---@return Ask[]
function score.asks(rules, arm)
  local asks = {}
  pcall(evaluate, rules, arm, function(ask)
    asks[#asks + 1] = ask
    return 1
  end)
  return asks
end

---What trials must measure. A function may ask for more once it sees real values, so any name in its code counts.
---@param study Study
---@param asks Ask[]
---@return OwnMetric[]
---@return boolean reconstructs
function score.needs(study, asks)
  local given, named = study.declaration.tuning.score, {}
  local function add_words(body)
    for word in fingerprint.text(body):gmatch "[%a_][%w_]*" do named[word] = true end
  end
  for _, ask in ipairs(asks) do named[ask.name] = true end
  if type(given) == "function" then add_words(given) end
  local own = tables.filter(study.declaration.metrics, function(metric) return named[metric.name] end)
  for _, metric in ipairs(own) do add_words(metric.compute) end
  local function is_reconstruction(name) return (built_in.describe(name) or {}).reconstruction end
  return own, tables.find(tables.keys(named), is_reconstruction) ~= nil
end

---@param study Study
---@return "high"|"low"
function score.better(study)
  local given = study.declaration.tuning.score
  return type(given) == "string" and metrics.about(metrics.parse(given), study).better or "high"
end

local function refuse(arm, ask, hint)
  check.bad_input("tune's score: the arm '%s' has no validation metric '%s'%s", arm.name,
    store.spec(ask.name, ask.layer), hint)
end

-- The trial as it is measured for that.
local function measured_arm(arm, ask)
  if not ask.condition then return arm end
  return arm.tested[tables.show_record(ask.condition)]
    or refuse(arm, ask, " under that condition; ask for every condition before the score branches")
end

local function stored_name(ask)
  return ask.complement_of or ask.name
end

-- What the trial is measured for, by names such as "psnr:2".
local function due(arm)
  local known = {}
  for _, measure in ipairs(planned.measures(arm)) do
    if measure.split == "validation" then known[store.spec(measure.metric, measure.layer)] = true end
  end
  return known
end

---Refuses what a trial will not have measured when it is judged.
---@param arm Arm
---@param asks Ask[]
---@param first_rung integer
function score.check(arm, asks, first_rung)
  for _, ask in ipairs(asks) do
    local known = due(measured_arm(arm, ask))
    if not known[store.spec(stored_name(ask), ask.layer)] then
      refuse(arm, ask, check.suggest(store.spec(ask.name, ask.layer), tables.keys(known)))
    end
    if first_rung < arm.epochs and ask.is_final then
      refuse(arm, ask, (ask.condition and " under a condition" or "") .. " before its last epoch; say rungs = {}")
    end
  end
end

---Squared error must not be ranked against cross-entropy.
---@param rivals Arm[]
---@param asks Ask[]
function score.check_units(rivals, asks)
  for _, ask in ipairs(asks) do
    local units = metrics.units(rivals, ask.name)
    if units[2] then
      check.bad_input("tune's score: '%s' is %s in some arms and %s in others, so they cannot be ranked by it. "
        .. "Score by another metric, or part the arms with `by`", ask.name, units[1], units[2])
    end
  end
end

---The trial, and the trial under each condition that its score asks for.
---@param arm Arm
---@return Arm[]
function score.measured_arms(arm)
  return tables.join({ arm }, tables.map(tables.keys(arm.tested), function(key) return arm.tested[key] end))
end

local function of_seed(study, arm, place, rung)
  local record, values = store.record(study, arm.runs[place]), {}
  local diverged = record.outcome == "diverged"
  local epoch = math.min(rung, diverged and arm.epochs or record.epochs_done)
  -- What happened after a rung must not change its score.
  if rung >= (record.diverged_in or record.epochs_done) then epoch = record.final_epoch or epoch end
  for _, measured in ipairs(score.measured_arms(arm)) do
    local run = measured.runs[place]
    if diverged and run.test_id then return -math.huge end
    values[measured] = store.values(study, run, epoch, diverged or run.test_id ~= nil)
    if not values[measured] then return -math.huge end
  end
  local lacks_a_value = false
  local value = evaluate(study.declaration.tuning, arm, function(ask)
    local measured, name = measured_arm(arm, ask), stored_name(ask)
    local stored = (values[measured][store.measure("validation", name, ask.layer)] or {})[epoch]
    if stored then return ask.complement_of and 100 - stored or stored end
    local is_due = due(measured)[store.spec(name, ask.layer)] and not (ask.is_final and rung < arm.epochs)
    if not is_due then refuse(arm, ask, " at epoch " .. epoch) end
    lacks_a_value = true
    return 1 -- a stand-in, as in score.asks
  end)
  if type(value) ~= "number" then check.bad_input "tune's score must return a number" end
  local is_finite = math.abs(value) < math.huge
  return is_finite and not lacks_a_value and value or -math.huge
end

---@param study Study
---@param arm Arm a trial
---@param rung integer
---@return number? # the mean over its seeds, or minus infinity if one has no finite score; nil until that is stored
function score.of(study, arm, rung)
  local sum = 0
  for place in ipairs(arm.runs) do
    for _, measured in ipairs(score.measured_arms(arm)) do
      if not store.has(study, measured.runs[place], rung) then return nil end
    end
    sum = sum + of_seed(study, arm, place, rung)
  end
  return sum / #arm.runs
end

return score
