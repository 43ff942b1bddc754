-- Picking arms, as `where`, `against` and `apart` do.
local check = require "check"
local config = require "config"
local fields = require "plots.fields"
local planned = require "store.planned"
local tables = require "tables"

local selectors = {}

---An arm's name; what fields must have (a value, a list of values, or a test); a test of an arm's fields; or a
---list of these, of which one must match.
---@alias Selector string|table<string, any>|(fun(arm: table): any)|Selector[]

selectors.TYPES = "string|table|function"

-- A list is one value if an arm has that very list, as for a rate by layer; otherwise it lists values.
local function test_of_value(arms, field, wanted)
  if type(wanted) == "function" then return wanted end
  local allowed = { [tables.show(wanted)] = true }
  local function is_allowed(value) return allowed[tables.show(value)] end
  if type(wanted) == "table"
    and not tables.find(arms, function(arm) return is_allowed(planned.field(arm, field)) end) then
    for _, value in ipairs(wanted) do allowed[tables.show(value)] = true end
  end
  return is_allowed
end

---An arm as a study's functions see it: a table of its fields, in which one that no arm has is a slip.
---@param arm Arm
---@param arms Arm[]
---@return table
function selectors.view(arm, arms)
  return setmetatable({}, { __index = function(_, field)
    local value = planned.field(arm, field)
    if value == nil then fields.check(arms, field) end
    return value
  end })
end

local function test_of(arms, selector, strict)
  if type(selector) == "function" then
    return function(arm) return selector(selectors.view(arm, arms)) end
  elseif type(selector) ~= "table" then
    return function(arm) return arm.name == selector end
  elseif selector[1] ~= nil then
    local tests = tables.map(selector, function(each) return test_of(arms, each, strict) end)
    return function(arm) return tables.find(tests, function(test) return test(arm) end) end
  end
  local tests = {}
  for field, wanted in pairs(selector) do tests[field] = test_of_value(arms, field, wanted) end
  return function(arm)
    for field, test in tables.sorted(tests) do
      local value = planned.field(arm, field)
      local matches_any = not strict and planned.lacks(arm, field)
      if not (matches_any or value ~= nil and test(value)) then return false end
    end
    return true
  end
end

---@param arms Arm[]
---@param selector Selector|boolean?
---@param strict boolean? without it, an arm whose rule lacks a setting matches any value
---@return Arm[]
function selectors.pick(arms, selector, strict)
  return tables.filter(arms, test_of(arms, (selector == nil or selector == true) and {} or selector, strict))
end

---Whether the command line or the quick scale may have changed the arms that the report was written for.
---@param study Study
---@return boolean
function selectors.are_altered(study)
  return study.lacks_arms or tables.find(tables.keys(study.overrides), function(key)
    local row = config.rows()[key] or {}
    return not (row.size_of_run or row.of_machine)
  end) ~= nil
end

---A selector that matches no arm is a slip, and so is any part of one, unless arms were taken away.
---@param study Study
---@param arms Arm[]
---@param name string the item's field that holds the selector
---@param selector Selector|boolean?
function selectors.check(study, arms, name, selector)
  if type(selector) == "table" and selector[1] ~= nil then
    for _, each in ipairs(selector) do selectors.check(study, arms, name, each) end
    return
  end
  local by_field = type(selector) == "table" and selector or {}
  local altered = next(study.overrides) ~= nil or study.lacks_arms
  if not study.lacks_arms then fields.check(study.arms, tables.keys(by_field)) end
  if not selector or altered then return end
  for field, wanted in tables.sorted(by_field) do
    local is_whole = #selectors.pick(study.arms, { [field] = { wanted } }, true) > 0
    for _, value in ipairs(type(wanted) == "table" and not is_whole and wanted or { wanted }) do
      if not selectors.pick(study.arms, { [field] = value }, true)[1] then
        check.bad_input("'%s' matches no arm%s", name, type(value) == "function" and ""
          or (" with %s = %s"):format(field, tables.show(value)))
      end
    end
  end
  if selectors.pick(arms, selector)[1] then return end
  local names = tables.map(arms, function(arm) return arm.name end)
  check.bad_input("'%s' matches no arm%s", name, type(selector) == "string" and check.suggest(selector, names) or "")
end

return selectors
