-- From declared arms to checked ones, each with the identity of every run that it needs.
local arm_settings = require "study.arm_settings"
local arms = require "study.arms"
local check = require "check"
local config = require "config"
local duplicates = require "study.duplicates"
local inputs = require "study.inputs"
local metrics = require "plots.metrics"
local migration = require "store.migration"
local native = require "native.settings"
local own_metrics = require "study.own_metrics"
local planned = require "store.planned"
local tables = require "tables"
local text = require "text"

local plan = {}

local SIZE_KEYS = config.keys_with "size_of_run"

local identify = inputs.identify

local function cut(used, whole, noun)
  return used < whole and (", %s of %s %s"):format(text.grouped(used), text.grouped(whole), noun) or ""
end

-- A function may derive a size from something that the quick scale changes.
local function full_sizes(study, layered)
  local full = layered.full
  if not tables.find(SIZE_KEYS, function(size) return type(full[size]) == "function" end) then return full end
  full = config.complete({ path = study.path, overrides = {} }, tables.merge(full))
  return pcall(config.derive, study, full, layered.arm.labels) and full or layered.full
end

-- Such as "2 of 50 epochs, 6,000 of 60,000 training images".
local function reduction_of(study, layered, facts)
  local given, full, whole = layered.arm.given, full_sizes(study, layered), facts
  if tables.find(SIZE_KEYS, function(size) return full[size] ~= given[size] end) then
    -- Lists by epoch would not fit, and have no say in the sizes.
    local unreduced = {}
    for key, value in pairs(given) do
      local is_list = type(value) == "table" or type(value) == "string" and value:find "^%s*{%s*{"
      if not is_list then unreduced[key] = value end
    end
    for _, size in ipairs(SIZE_KEYS) do
      if type(full[size]) ~= "function" then unreduced[size] = full[size] end
    end
    whole = identify(study, unreduced, 1)
  end
  local cuts = cut(facts.epochs, whole.epochs, "epochs")
    .. cut(facts.train_images, whole.train_images, "training images")
    .. (layered.is_trial and "" or cut(facts.test_images, whole.test_images, "test images"))
    .. cut(#facts.seeds, arm_settings.seed_count(full.seeds or 1), "seeds")
  return cuts ~= "" and cuts:sub(3) or nil
end

local function measuring_effect(study, given, test, seed)
  return native.plan(native.for_measuring(given, test), inputs.of(study, given), { seed }).effect
end

local function plan_runs(study, arm, seeds)
  local facts = identify(study, arm.given, seeds)
  -- A study's own metric may look at inference that the readout never runs, so every setting counts in measuring.
  local looks_inside = arm.metrics[1]
  local test_ids, test_effect = {}, ""
  if arm.test then
    local ids, seed = identify(study, tables.merge(arm.given, arm.test), facts.seeds).ids, facts.seeds[1]
    local effect = looks_inside and ids[1] or measuring_effect(study, arm.given, arm.test, seed)
    if effect ~= (looks_inside and facts.ids[1] or measuring_effect(study, arm.given, nil, seed)) then
      test_ids, test_effect = ids, effect
    end
  end
  arm.inputs = inputs.of(study, arm.given)
  arm.effect = (looks_inside and facts.epochs == 0 and facts.ids[1] or facts.effect) .. test_effect
  arm.runs = tables.map(facts.ids, function(id, index)
    return { arm = arm, seed = facts.seeds[index], id = id, test_id = test_ids[index] }
  end)
  migration.find_runs(study, arm, facts, function(given) return identify(study, given, facts.seeds) end)
  return facts
end

local function check_metric_names(study, arm)
  for _, own in ipairs(study.declaration.metrics) do
    local function is_namesake(row) return row.name == own.name end
    if metrics.is_relied_on(own.name) and tables.find(planned.products(arm).metrics, is_namesake) then
      check.bad_input("dbpc measures '%s' itself; give yours another name", own.name)
    end
  end
end

local function shows_validation(item)
  local function is_of_validation(entry) return type(entry) == "table" and entry.split == "validation" end
  return is_of_validation(item) or tables.find(item.metrics or {}, is_of_validation)
end

-- A tune's winner trains on all the images, unless its early stopping or the report needs some held out.
local function return_validation_images(study, arm)
  local rules, own = study.declaration.tuning, arm.given.validation
  local of_trials = rules.validation or (rules.trial or {}).validation
  arm.given.validation = nil
  if tables.find(study.declaration.report, shows_validation) or not pcall(identify, study, arm.given, 1) then
    arm.given.validation = tonumber(own) ~= 0 and own or of_trials
  end
end

local function seeds_of(arm)
  return tables.map(arm.runs, function(run) return run.seed end)
end

---Gives a checked arm the runs of other settings that serve it as well. Reports still show its own.
---@param study Study
---@param arm Arm
---@param given Settings
function plan.change(study, arm, given)
  planned.settings(arm)
  local seeds, speed = seeds_of(arm), arm.runs[1].speed
  arm.given, arm.products = given, nil
  plan_runs(study, arm, seeds)
  for _, run in ipairs(arm.runs) do run.speed = speed end
end

---A checked arm under a test-time condition.
---@param study Study
---@param arm Arm
---@param condition Settings
---@return Arm
function plan.tested(study, arm, condition)
  local tested = tables.merge(arm, { test = arm_settings.condition_for(study, arm.given.rule, condition) })
  plan.change(study, tested, arm.given)
  return tested
end

local function plan_arm(study, layered)
  local arm = layered.arm
  arm_settings.sort_keys(study, layered)
  arm.metrics = study.declaration.metrics
  arm_settings.name(layered)
  own_metrics.bind_stopping(arm)
  if study.declaration.tuning and not layered.is_trial then return_validation_images(study, arm) end
  local facts = plan_runs(study, arm, layered.seeds)
  arm.converted, arm.defaults = facts.converted, layered.defaults
  check_metric_names(study, arm)
  local layer = arm.goal and arm.goal.layer
  if layer and (layer < 2 or layer > facts.layers) then
    check.bad_input("stop_on: '%s' is measured in layers 2 to %d", arm.goal.name, facts.layers)
  end
  arm.axes = tables.filter(arm.axes, function(axis)
    return arm.labels[axis] or arm.own[axis] ~= nil or layered.defaults[axis] ~= nil
  end)
  arm.epochs, arm.parameters, arm.classes, arm.layers = facts.epochs, facts.parameters, facts.classes, facts.layers
  arm.test_images, arm.test_set, arm.operations = facts.test_images, facts.test_set, facts.operations
  arm.train_images = facts.train_images
  arm.reduction = reduction_of(study, layered, facts)
  return arm
end

local function blaming(declared, action, ...)
  local ok, result = pcall(action, ...)
  if ok then return result end
  local name = text.is_label(declared.name) and declared.name or arms.name_from(arms.parts(declared), declared)
  check.within(("arm '%s'"):format(name), error, result, 0)
end

local function identity_of(arm)
  return table.concat(tables.map(arm.runs, function(run) return run.test_id or run.id end))
end

---Checks every arm, so that a slip in the last one shows before the first one trains.
---@param study Study
---@param declared Settings[]
---@param trial Settings? for the trials of `tune`: what they change, with their `seeds`
---@return Arm[]
function plan.arms(study, declared, trial)
  study.keys = study.keys or { rules = {}, settings = {}, read = {} }
  local layered_arms, runs = {}, 0
  for _, each in ipairs(declared) do
    for _, condition in ipairs(not trial and study.declaration.test or { false }) do
      local layered = blaming(each, arm_settings.make, study, each, condition, trial)
      layered_arms[#layered_arms + 1] = layered
      runs = runs + (layered.left_out and 0.0 or arm_settings.seed_count(layered.seeds))
      arms.check_count(runs)
    end
  end
  layered_arms = tables.filter(layered_arms, function(layered)
    study.lacks_arms = study.lacks_arms or layered.left_out or nil
    if layered.left_out then
      pcall(arm_settings.derive, study, layered) -- only to learn which keys it has a use for
    else
      blaming(layered.declared, arm_settings.derive, study, layered)
    end
    return not layered.left_out
  end)
  if #layered_arms == 0 then check.bad_input("%s has no arm at scale=%s", study.path, study.scale) end
  local by_name = {}
  local checked = tables.map(layered_arms, function(layered)
    local arm = blaming(layered.declared, plan_arm, study, layered)
    local namesake = by_name[arm.name]
    if namesake and identity_of(namesake) ~= identity_of(arm) then
      check.bad_input("%s: two different arms are named '%s'", study.path, arm.name)
    end
    by_name[arm.name] = arm
    return not namesake and arm or nil
  end)
  duplicates.merge(study, checked, planned.values, function(arm, lender)
    planned.settings(arm)
    arm.test = lender.test
    plan.change(study, arm, lender.given)
  end)
  return checked
end

return plan
