-- Picking and grouping arms by their fields: "arm", "parameters", an axis or a setting.
local check = require "check"
local plan = require "study.plan"
local tables = require "tables"

local fields = {}

---An arm's name; what fields must have (a value, a list of values, or a test); a test of an arm's fields; or a
---list of these, of which one must match.
---@alias Selector string|table<string, any>|(fun(arm: table): any)|Selector[]

fields.SELECTOR = "string|table|function"

---@param by string|string[]?
---@return string[]
function fields.list(by)
  return type(by) == "string" and { by } or by or {}
end

local function any_has(arms, field)
  for _, arm in ipairs(arms) do
    if plan.field(arm, field) ~= nil then return true end
  end
  return false
end

---A field that no arm has is a slip.
---@param arms Arm[]
---@param by string|string[]?
function fields.check(arms, by)
  for _, field in ipairs(arms[1] and fields.list(by) or {}) do
    if type(field) ~= "string" or not any_has(arms, field) then
      local known = tables.append({ "arm", "parameters", table.unpack(arms[1].axes) },
        tables.keys(plan.settings(arms[1])))
      check.bad_input("no arm has a setting or an axis '%s'%s", tables.show(field), check.suggest(field, known))
    end
  end
end

-- A list is one value if an arm has that very list, as for a rate by layer; otherwise it lists values.
local function test_of_value(arms, field, wanted)
  if type(wanted) == "function" then return wanted end
  local allowed = { [tables.show(wanted)] = true }
  local function is_allowed(value) return allowed[tables.show(value)] end
  if type(wanted) == "table"
    and not tables.find(arms, function(arm) return is_allowed(plan.field(arm, field)) end) then
    for _, value in ipairs(wanted) do allowed[tables.show(value)] = true end
  end
  return is_allowed
end

local function test_of(arms, selector, strict)
  if type(selector) == "function" then
    local known = {}
    return function(arm)
      return selector(setmetatable({}, { __index = function(_, field)
        known[field] = known[field] or fields.check(arms, field) or true
        return plan.field(arm, field)
      end }))
    end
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
      local value = plan.field(arm, field)
      if value == nil and (strict or not plan.lacks(arm, field)) or value ~= nil and not test(value) then
        return false
      end
    end
    return true
  end
end

---@param arms Arm[]
---@param selector Selector|boolean?
---@param strict boolean? without it, an arm whose rule lacks a setting matches any value
---@return Arm[]
function fields.select(arms, selector, strict)
  return tables.filter(arms, test_of(arms, (selector == nil or selector == true) and {} or selector, strict))
end

---Whether the command line or the quick scale may have changed the arms that the report was written for.
---@param study Study
---@return boolean
function fields.are_altered(study)
  local sizes = { epochs = true, train_limit = true, test_limit = true, threads = true }
  return study.lacks_arms
    or tables.find(tables.keys(study.overrides), function(key) return not sizes[key] end) ~= nil
end

---A selector that matches no arm is a slip, and so is any part of one, unless arms were taken away.
---@param study Study
---@param arms Arm[]
---@param name string the item's field that holds the selector
---@param selector Selector|boolean?
function fields.check_selector(study, arms, name, selector)
  if type(selector) == "table" and selector[1] ~= nil then
    for _, each in ipairs(selector) do fields.check_selector(study, arms, name, each) end
    return
  end
  local by_field = type(selector) == "table" and selector or {}
  local altered = next(study.overrides) ~= nil or study.lacks_arms
  if not study.lacks_arms then fields.check(study.arms, tables.keys(by_field)) end
  if not selector or altered then return end
  for field, wanted in tables.sorted(by_field) do
    local is_whole = #fields.select(study.arms, { [field] = { wanted } }, true) > 0
    for _, value in ipairs(type(wanted) == "table" and not is_whole and wanted or { wanted }) do
      if not fields.select(study.arms, { [field] = value }, true)[1] then
        check.bad_input("'%s' matches no arm%s", name, type(value) == "function" and ""
          or (" with %s = %s"):format(field, tables.show(value)))
      end
    end
  end
  if fields.select(arms, selector)[1] then return end
  local names = tables.map(arms, function(arm) return arm.name end)
  check.bad_input("'%s' matches no arm%s", name, type(selector) == "string" and check.suggest(selector, names) or "")
end

---@param arm Arm
---@param field string
---@return boolean # whether its value is a name, which needs no word of explanation
function fields.is_name(arm, field)
  return field == "arm" or arm.labels[field] ~= nil
end

local function describe(arm, field)
  local value = plan.field(arm, field)
  if value == nil then return "no " .. field end
  return fields.is_name(arm, field) and value or field .. "=" .. tables.show(value)
end

---@param arms Arm[]
---@param by string|string[]?
---@return Group[] # each key has the values as they would be typed, and is empty without `by`
function fields.group(arms, by)
  local list = fields.list(by)
  return tables.group(arms, function(arm)
    return table.concat(tables.map(list, function(field) return describe(arm, field) end), " ")
  end)
end

---Like `group` by one field, but an arm whose rule lacks it is in every group. `example` is one that has it.
---@param arms Arm[]
---@param field string?
---@return (Group|{ example: Arm })[]
function fields.parts(arms, field)
  local having = tables.filter(arms, function(arm) return not field or not plan.lacks(arm, field) end)
  local groups = fields.group(having[1] and having or arms, field)
  return tables.map(groups, function(group)
    local is_member = {}
    for _, arm in ipairs(group) do is_member[arm] = true end
    local part = #having == #arms and group
      or tables.filter(arms, function(arm) return is_member[arm] or plan.lacks(arm, field) end)
    return tables.update(part, { key = group.key, example = group[1] })
  end)
end

---Like `parts`, and rising if the values are numbers.
---@param arms Arm[]
---@param field string
---@return (Group|{ example: Arm })[]
function fields.sorted_parts(arms, field)
  local parts = fields.parts(arms, field)
  if not tables.find(parts, function(part) return type(plan.field(part.example, field)) ~= "number" end) then
    table.sort(parts, function(a, b) return plan.field(a.example, field) < plan.field(b.example, field) end)
  end
  return parts
end

---Those of the fields in which the arms differ, leaving out any that those before it, or `known`, already decide.
---@param arms Arm[]
---@param known string[]?
---@param first string[]? to try before the rule and the axes
---@return string[]
function fields.varying(arms, known, first)
  local axes, used = {}, tables.merge(known)
  for _, arm in ipairs(arms) do tables.append(axes, arm.axes) end
  -- The rule goes first, or a setting that only one rule has would stand in for it.
  local rule = tables.filter(axes, function(axis) return axis == "rule" end)
  local named = tables.filter(tables.unique(axes), function(axis) return axis ~= "preset" and arms[1].labels[axis] end)
  local order = tables.join(first, named, rule, axes)
  local groups = #fields.group(arms, used)
  local found = {}
  for _, axis in ipairs(tables.unique(order)) do
    local finer = groups < #arms and #fields.group(arms, tables.join(used, { axis })) or groups
    if finer > groups then groups, used[#used + 1], found[#found + 1] = finer, axis, axis end
  end
  return found
end

---The fields in the order of a table's columns: the one that changes least often down the arms comes first.
---@param arms Arm[]
---@param names string[]
---@return string[]
function fields.outermost_first(arms, names)
  local rank = {}
  for place, field in ipairs(names) do
    local values = tables.map(arms, function(arm)
      return plan.field(arm, field) ~= nil and describe(arm, field) or nil
    end)
    local changes = #tables.map(values, function(value, at) return value ~= values[at - 1] or nil end)
    rank[field] = changes / math.max(1, #values) + place * 1e-9
  end
  local ordered = tables.merge(names)
  table.sort(ordered, function(a, b) return rank[a] < rank[b] end)
  return ordered
end

return fields
