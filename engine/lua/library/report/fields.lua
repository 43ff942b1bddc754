-- Picking and grouping arms by their fields: "arm", "parameters", an axis or a setting.
local check = require "check"
local plan = require "study.plan"
local tables = require "tables"

local fields = {}

---@alias Selector string|table<string, any> an arm's name, or the values that fields must have

---@param by string|string[]?
---@return string[]
function fields.list(by)
  return type(by) == "string" and { by } or by or {}
end

local function check_one(arms, field)
  for _, arm in ipairs(arms) do
    if plan.field(arm, field) ~= nil then return end
  end
  local known = tables.append(tables.append({ "arm", "parameters" }, arms[1].axes), tables.keys(plan.settings(arms[1])))
  check.bad_input("no arm has a setting or an axis '%s'%s", field, check.suggest(field, known))
end

---A field that no arm has is a slip.
---@param arms Arm[]
---@param by string|string[]?
function fields.check(arms, by)
  for _, field in ipairs(fields.list(by)) do check_one(arms, field) end
end

---@param arms Arm[]
---@param selector Selector?
---@return Arm[]
function fields.select(arms, selector)
  local wanted = type(selector) == "string" and { arm = selector } or selector or {}
  return tables.filter(arms, function(arm)
    for field, value in pairs(wanted) do
      if tables.show(plan.field(arm, field)) ~= tables.show(value) then return false end
    end
    return true
  end)
end

---A selector that matches no arm is a slip, unless the command line or the quick scale took arms away.
---@param study Study
---@param arms Arm[]
---@param name string the item's field that holds the selector
---@param selector Selector?
function fields.check_selector(study, arms, name, selector)
  fields.check(arms, type(selector) == "table" and tables.keys(selector) or nil)
  if next(study.overrides) ~= nil or study.lacks_arms or fields.select(arms, selector)[1] then return end
  local names = tables.map(arms, function(arm) return arm.name end)
  check.bad_input("'%s' matches no arm%s", name, type(selector) == "string" and check.suggest(selector, names) or "")
end

---@param arm Arm
---@param field string
---@return string # the value, with the field's name where the value alone would say too little
function fields.describe(arm, field)
  local value = plan.field(arm, field)
  if value == nil then return "no " .. field end
  return (field == "arm" or arm.labels[field]) and value or field .. "=" .. tables.show(value)
end

---@param arms Arm[]
---@param by string|string[]?
---@return Group[] # each key is a label, and empty without `by`
function fields.group(arms, by)
  local list = fields.list(by)
  return tables.group(arms, function(arm)
    return table.concat(tables.map(list, function(field) return fields.describe(arm, field) end), " ")
  end)
end

---The axes on which the arms differ, leaving out any that those before it, or `known`, already decide.
---@param arms Arm[]
---@param known string[]?
---@return string[]
function fields.varying(arms, known)
  local axes, used = {}, tables.merge(known)
  for _, arm in ipairs(arms) do tables.append(axes, arm.axes) end
  local groups = #fields.group(arms, used)
  return tables.filter(tables.unique(axes), function(axis)
    local finer = #fields.group(arms, tables.append(tables.merge(used), { axis }))
    if finer == groups then return false end
    groups, used[#used + 1] = finer, axis
    return true
  end)
end

return fields
