-- From an arm as the script declared it to the settings that the engine gets, and a name.
local arms = require "study.arms"
local check = require "check"
local config = require "config"
local presets = require "presets"
local tables = require "tables"
local text = require "text"

local arm_settings = {}

---@class ArmSettings an arm with all its layers of settings, before the engine has checked them
---@field arm Arm so far
---@field declared Settings
---@field condition Settings|false
---@field changes Settings the base's and the arm's
---@field full Settings the arm at full scale, without the command line
---@field seeds integer|integer[]
---@field is_trial boolean
---@field left_out boolean by the quick scale
---@field read table<string, true> by its functions
---@field defaults Settings of its rule

---@param seeds integer|integer[]
---@return integer
function arm_settings.seed_count(seeds)
  return type(seeds) == "table" and #seeds or math.tointeger(seeds)
end

local function check_reserved(changes)
  for key, kind in pairs(arms.RESERVED) do check.field("an arm", key, changes[key], kind) end
  if type(changes.seeds) == "table" and (#changes.seeds == 0 or #tables.unique(changes.seeds) < #changes.seeds) then
    check.bad_input "a list of seeds must have at least one, and none twice"
  end
end

local function check_names(defaults)
  for _, key in ipairs(tables.append(tables.keys(arms.RESERVED), { "arm", "parameters" })) do
    if defaults[key] ~= nil then
      check.bad_input("its rule has a setting '%s', which means something else in a study; give it another name", key)
    end
  end
end

local function add_axes(arm, source)
  for _, part in ipairs(arms.parts(source)) do
    arm.axes[#arm.axes + 1], arm.labels[part.axis] = part.axis, part.label or arm.labels[part.axis]
  end
end

---Each layer wins over those before it: preset, base, arm, trial, reduced, quick, command line.
---@param study Study
---@param declared Settings
---@param condition Settings|false
---@param trial Settings?
---@return ArmSettings
function arm_settings.make(study, declared, condition, trial)
  local changes = arms.overlay(study.declaration.base, declared)
  if condition then
    changes = arms.overlay(changes, { test = tables.merge(condition) })
    changes.test.name = nil
  end
  check_reserved(changes)
  local quick = study.scale == "quick" and changes.quick
  local full = presets.expand(trial and tables.merge(changes, trial) or changes)
  local given = tables.merge(full, changes.reduced, type(quick) == "table" and quick or nil)
  config.complete(study, given)
  local seeds = study.seeds or given.seeds or 1
  if trial then seeds = trial.seeds end
  if seeds ~= changes.seeds then check_reserved { seeds = seeds } end
  if study.overrides.seed and not trial then seeds = arm_settings.seed_count(seeds) end
  local arm = { study = study, declared = declared, given = given, axes = {}, labels = {}, own = {}, written = {} }
  arm.test = not trial and changes.test and tables.merge(changes.test) or nil
  add_axes(arm, declared)
  return {
    arm = arm, declared = declared, condition = condition, changes = changes, full = full, seeds = seeds,
    is_trial = trial ~= nil, left_out = study.scale == "quick" and quick == false,
  }
end

---Calls the script's functions, and tells the study which keys are settings of some rule and which are read.
---@param study Study
---@param layered ArmSettings
function arm_settings.derive(study, layered)
  local arm, given, name = layered.arm, layered.arm.given, layered.arm.given.name
  for key in pairs(arms.RESERVED) do given[key] = nil end
  given.name = type(name) == "function" and name or nil
  local displaced = config.would_read(study, layered.full, given, arm.labels)
  layered.read = tables.update(config.derive(study, given, arm.labels), displaced)
  arm.name, given.name = given.name or name, nil
  for key in pairs(config.PATHS) do
    arm.written[key] = given[key] == layered.full[key] and given[key] or config.as_written(study, key, given[key])
  end
  for key, value in pairs(arm.test or {}) do
    if type(value) == "function" then
      local tested = tables.merge(given, arm.test)
      tables.update(layered.read, config.derive(study, tested, arm.labels))
      arm.test[key] = tested[key]
    end
  end
  layered.defaults = config.defaults(study, given.rule)
  if not study.keys.rules[layered.defaults] then
    check_names(layered.defaults)
    study.keys.rules[layered.defaults] = true
    tables.update(study.keys.settings, layered.defaults)
  end
  tables.update(study.keys.read, layered.read)
end

---Checks a test-time condition, and drops the settings that only other rules of the study have.
---@param study Study
---@param rule string?
---@param condition Settings
---@return Settings? # nil if nothing is left
function arm_settings.condition_for(study, rule, condition)
  local rows, kept = config.rows(rule), {}
  for key, value in tables.sorted(condition) do
    local row = type(key) == "string" and rows[key]
    if row and row.at_test_time then
      kept[key] = value
    elseif row or study.keys.settings[key] == nil then
      local keys = config.keys_with("at_test_time", rule)
      local fault = row and "'%s' cannot change at test time" or "its rule has no setting '%s' to change at test time"
      check.bad_input(fault .. "%s These can: %s", key, check.suggest(key, keys, "."), table.concat(keys, ", "))
    end
  end
  return next(kept) and kept
end

---Takes out what the arm's rule lacks, once every arm's functions have been called. A key that nothing in the study
---has a use for stays, for the engine to refuse.
---@param study Study
---@param layered ArmSettings
function arm_settings.sort_keys(study, layered)
  local arm, keys = layered.arm, study.keys
  for key, value in pairs(arm.given) do
    if layered.defaults[key] == nil then
      local of_preset = layered.changes.preset and layered.changes[key] == nil and study.overrides[key] == nil
        and value == presets.shared(layered.changes.preset)[key]
      if layered.read[key] or (keys.read[key] and keys.settings[key] == nil) then
        arm.given[key] = nil
        if type(value) ~= "function" then arm.own[key] = value end
      elseif keys.settings[key] ~= nil or of_preset then
        arm.given[key] = nil
      else
        config.refuse_near(study, arm.given, key, keys.read)
        if type(value) == "function" then arm.given[key] = true end
      end
    end
  end
  arm.test = arm_settings.condition_for(study, arm.given.rule, arm.test or {})
end

---A name shows the values that are really used, and a path as the script wrote it.
---@param layered ArmSettings
function arm_settings.name(layered)
  local arm, condition = layered.arm, layered.condition
  local function tested(keys)
    local applied = {}
    for key in pairs(keys or {}) do applied[key] = (arm.test or {})[key] end
    return next(applied) and applied
  end
  if not arm.name then
    arm.name = arms.name_from(arms.parts(layered.declared), tables.merge(arm.given, arm.own, arm.written))
    local own_test = tested(layered.declared.test)
    if own_test then arm.name = arm.name .. " tested with " .. tables.show_record(own_test) end
  end
  if not text.is_label(arm.name) then check.bad_input("give it a name that is %s", text.LABEL_RULE) end
  arm.labels.name = arm.labels.name or arm.name
  if not condition then return end
  add_axes(arm, condition)
  local words = condition.name or arms.name_from(arms.parts(condition), tested(condition) or {})
  if condition.name or words ~= "base" or next(condition) == nil then
    arm.name = ("%s, tested: %s"):format(arm.name, words)
  end
end

return arm_settings
