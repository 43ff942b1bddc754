-- From declared arms to checked ones, each with the identity of every run that it needs.
local arms = require "study.arms"
local check = require "check"
local config = require "config"
local native = require "native.settings"
local presets = require "presets"
local tables = require "tables"
local text = require "text"

local plan = {}

---@class Arm
---@field name string
---@field declared Settings the arm as the script gave it
---@field given Settings what the engine gets, less the seed
---@field test Settings? what changes at test time
---@field axes string[] what the arm was made by
---@field labels table<string, string> the values of those axes that are not settings
---@field shown_data string? `data` as it was written
---@field runs Run[]
---@field epochs integer
---@field parameters integer
---@field test_images integer
---@field operations number of one run
---@field reduction string? how it falls short of its full protocol

---@class Run
---@field arm Arm
---@field seed integer
---@field id string
---@field test_id string? names the test-time condition, if that differs from the run's own

local DATA_KEYS = native.data_keys()
local SIZE_KEYS = { "epochs", "train_limit", "test_limit" }
local TEST_KEYS = { "readout", "iterations", "noise", "occlusion", "lr_y", "lambda_f", "lambda_b", "predictions" }
local IS_TEST_KEY = {}
for _, key in ipairs(TEST_KEYS) do IS_TEST_KEY[key] = true end

local function values_of(settings, keys)
  local words = {}
  for _, key in ipairs(keys) do
    if settings[key] ~= nil then words[#words + 1] = key .. "=" .. tables.show(settings[key]) end
  end
  return table.concat(words, " ")
end

-- A data set is described once. A report can do with the description that the last run left behind.
local function describe_data(study, given)
  local key, folder = values_of(given, DATA_KEYS), "data=" .. study.beside
  -- The key must not depend on where the command was typed.
  if not study.overrides.data and key:sub(1, #folder) == folder then key = "data=" .. key:sub(#folder + 1) end
  if not study.data[key] then
    local ok, description, notice = pcall(native.describe, given)
    if ok and notice ~= "" then text.say("%s", notice) end
    study.data[key] = ok and description or study.remembered_data[key] or error(description, 0)
  end
  return study.data[key]
end

-- A value that is a function gets the other settings, and its result takes its place.
local function derive(study, given, labels)
  local recipes
  for key, value in pairs(given) do
    if type(value) == "function" then
      recipes = recipes or {}
      recipes[key], given[key] = value, nil
    end
  end
  if not recipes then return end
  local view, begun = tables.merge(config.resolve(study, given), labels), {}
  for key in pairs(recipes) do view[key] = nil end
  setmetatable(view, { __index = function(_, key)
    if not recipes[key] then check.reject("there is no setting '%s'%s", key, check.suggest(key, tables.keys(view))) end
    if begun[key] then check.reject("%s is derived from itself", key) end
    begun[key] = true
    view[key] = recipes[key](view)
    if rawget(view, key) == nil then check.bad_input("the function for %s returned nothing", key) end
    return view[key]
  end })
  for key in tables.sorted(recipes) do given[key] = view[key] end
end

local function seed_count(seeds)
  return type(seeds) == "table" and #seeds or math.tointeger(seeds)
end

local function identify(study, given, seeds)
  local ok, facts = pcall(function() return native.plan(given, describe_data(study, given), seeds) end)
  if ok then return facts end
  config.resolve(study, given) -- if a setting is at fault, this fails too, and says where it was given
  error(facts, 0)
end

local function cut(used, whole, noun)
  return used < whole and (", %s of %s %s"):format(text.grouped(used), text.grouped(whole), noun) or ""
end

-- Such as "2 of 50 epochs, 6,000 of 60,000 training images".
local function reduction_of(study, given, full, facts)
  local whole = facts
  if full.epochs ~= given.epochs or full.train_limit ~= given.train_limit or full.test_limit ~= given.test_limit then
    local key = values_of(given, DATA_KEYS) .. " " .. tostring(given.validation) .. " " .. values_of(full, SIZE_KEYS)
    if not study.full_sizes[key] then
      local unreduced = tables.merge(given)
      for _, size in ipairs(SIZE_KEYS) do
        if type(full[size]) ~= "function" then unreduced[size] = full[size] end
      end
      study.full_sizes[key] = identify(study, unreduced, 1)
    end
    whole = study.full_sizes[key]
  end
  local cuts = cut(facts.epochs, whole.epochs, "epochs")
    .. cut(facts.train_images, whole.train_images, "training images")
    .. cut(facts.test_images, whole.test_images, "test images")
    .. cut(#facts.seeds, seed_count(full.seeds or 1), "seeds")
  return cuts ~= "" and cuts:sub(3) or nil
end

local function check_reserved(changes)
  for key, kind in pairs(arms.RESERVED) do check.field("an arm", key, changes[key], kind) end
  if type(changes.seeds) == "table" and (#changes.seeds == 0 or #tables.unique(changes.seeds) < #changes.seeds) then
    check.bad_input "a list of seeds must have at least one, and none twice"
  end
  for key in pairs(changes.test or {}) do
    if not IS_TEST_KEY[key] then
      check.bad_input("'%s' cannot change at test time%s These can: %s", key, check.suggest(key, TEST_KEYS),
        table.concat(TEST_KEYS, ", "))
    end
  end
end

-- Each layer wins over those before it: preset, base, arm, trial, reduced, quick, command line.
local function draft_arm(study, declared, condition, trial)
  local changes = arms.overlay(study.declaration.base, declared)
  if condition then
    changes = arms.overlay(changes, { test = tables.merge(condition) })
    changes.test.name = nil
  end
  check_reserved(changes)
  local quick = study.scale == "quick" and changes.quick
  if study.scale == "quick" and quick == false then
    study.lacks_arms = true
    return nil
  end
  local given = presets.expand(trial and tables.merge(changes, trial) or changes)
  local full = {
    epochs = given.epochs, train_limit = given.train_limit, test_limit = given.test_limit, seeds = given.seeds,
    data = given.data, init_from = given.init_from,
  }
  config.complete(study, tables.update(tables.update(given, changes.reduced), quick ~= true and quick or nil))
  given.seeds = trial and trial.seeds or study.seeds or given.seeds or 1
  if given.seeds ~= changes.seeds then check_reserved { seeds = given.seeds } end
  if study.overrides.seed and not trial then given.seeds = seed_count(given.seeds) end
  return { declared = declared, condition = condition, full = full, given = given, test = not trial and changes.test }
end

local function add_axes(arm, source)
  for _, part in ipairs(arms.parts(source)) do
    arm.axes[#arm.axes + 1], arm.labels[part.axis] = part.axis, part.label or arm.labels[part.axis]
  end
end

-- A name shows the values that are really used, and a path as the script wrote it.
local function name_of(draft, arm)
  local shown = setmetatable({ data = arm.shown_data, init_from = draft.full.init_from }, { __index = arm.given })
  local name = arms.name_from(arms.parts(draft.declared), shown)
  return draft.declared.test and name .. " tested with " .. tables.show_record(draft.declared.test) or name
end

local function plan_arm(study, draft)
  local given, condition = draft.given, draft.condition
  local seeds, name = given.seeds, given.name
  local arm = { declared = draft.declared, given = given, test = draft.test or nil, axes = {}, labels = {} }
  add_axes(arm, draft.declared)
  for key in pairs(arms.RESERVED) do given[key] = nil end
  given.name = type(name) == "function" and name or nil
  derive(study, given, arm.labels)
  name, given.name = given.name or name, nil
  arm.shown_data = study.overrides.data or type(draft.full.data) == "string" and draft.full.data or given.data

  local facts = identify(study, given, seeds)
  arm.name = name or name_of(draft, arm)
  if not text.is_label(arm.name) then check.bad_input("give it a name that is %s", text.LABEL_RULE) end
  arm.labels.name = arm.labels.name or arm.name
  if condition then
    add_axes(arm, condition)
    arm.name = ("%s, tested: %s"):format(arm.name, condition.name or arms.name_from(arms.parts(condition), condition))
  end
  arm.epochs, arm.parameters = facts.epochs, facts.parameters
  arm.test_images, arm.operations = facts.test_images, facts.operations
  arm.reduction = reduction_of(study, given, draft.full, facts)
  local test_ids = arm.test and identify(study, tables.merge(given, arm.test), facts.seeds).ids or facts.ids
  arm.runs = tables.map(facts.ids, function(id, index)
    return { arm = arm, seed = facts.seeds[index], id = id, test_id = test_ids[index] ~= id and test_ids[index] or nil }
  end)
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
  local drafts, runs = {}, 0
  for _, each in ipairs(declared) do
    for _, condition in ipairs(not trial and study.declaration.test or { false }) do
      local draft = blaming(each, draft_arm, study, each, condition, trial)
      drafts[#drafts + 1], runs = draft, runs + (draft and seed_count(draft.given.seeds) or 0.0)
      arms.check_count(runs)
    end
  end
  if #drafts == 0 then check.bad_input("%s has no arm at scale=%s", study.path, study.scale) end
  local by_name = {}
  return tables.map(drafts, function(draft)
    local arm = blaming(draft.declared, plan_arm, study, draft)
    local namesake = by_name[arm.name]
    if namesake and identity_of(namesake) ~= identity_of(arm) then
      check.bad_input("%s: two different arms are named '%s'", study.path, arm.name)
    end
    by_name[arm.name] = arm
    return not namesake and arm or nil
  end)
end

---Every setting of an arm, with those of test time on top.
---@param arm Arm
---@return Settings
function plan.settings(arm)
  arm.settings = arm.settings or native.resolve(tables.merge(arm.given, arm.test))
  return arm.settings
end

---What an arm has for a report's `x`, `by` or `where`: "arm", "parameters", an axis or a setting.
---"name" is the arm's name before any test-time condition was added to it.
---@param arm Arm
---@param field string
---@return any
function plan.field(arm, field)
  if field == "arm" then return arm.name end
  if field == "parameters" then return arm.parameters end
  if arm.labels[field] then return arm.labels[field] end
  if field == "data" and arm.shown_data then return arm.shown_data end
  return plan.settings(arm)[field]
end

return plan
