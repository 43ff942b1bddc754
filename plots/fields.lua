-- Grouping arms by their fields: "arm", "parameters", an axis or a setting.
local check = require "check"
local planned = require "store.planned"
local tables = require "tables"

local fields = {}

---@param by string|string[]?
---@return string[]
function fields.list(by)
  return type(by) == "string" and { by } or by or {}
end

---@param arms Arm[]
---@return string[] # the axes of them all
function fields.axes(arms)
  local axes = {}
  for _, arm in ipairs(arms) do tables.append(axes, arm.axes) end
  return tables.unique(axes)
end

---A field that no arm has is a slip.
---@param arms Arm[]
---@param by string|string[]?
function fields.check(arms, by)
  for _, field in ipairs(arms[1] and fields.list(by) or {}) do
    if type(field) ~= "string" or not tables.find(arms, function(arm) return planned.field(arm, field) ~= nil end) then
      local known = tables.append({ "arm", "parameters", table.unpack(arms[1].axes) },
        tables.keys(planned.settings(arms[1])))
      check.bad_input("no arm has a setting or an axis '%s'%s", tables.show(field), check.suggest(field, known))
    end
  end
end

---@param arm Arm
---@param field string
---@return boolean # whether its value is a name, which needs no word of explanation
function fields.is_name(arm, field)
  return field == "arm" or arm.labels[field] ~= nil
end

-- Remembered, since a large sweep is grouped many times over.
local function describe(arm, field)
  arm.described = arm.described or {}
  if not arm.described[field] then
    local value = planned.field(arm, field)
    local described = fields.is_name(arm, field) and value or field .. "=" .. tables.show(value)
    arm.described[field] = value == nil and "no " .. field or described
  end
  return arm.described[field]
end

---@param arms Arm[]
---@param by string|string[]?
---@return Group[] # each key has the values as they would be typed, and is empty without `by`
function fields.group(arms, by)
  local list, words = fields.list(by), {}
  return tables.group(arms, function(arm)
    for at, field in ipairs(list) do words[at] = describe(arm, field) end
    return table.concat(words, " ")
  end)
end

---Like `group` by one field, but an arm whose rule lacks it is in every group. `example` is one that has it.
---@param arms Arm[]
---@param field string?
---@return (Group|{ example: Arm })[]
function fields.parts(arms, field)
  local having = tables.filter(arms, function(arm) return not field or not planned.lacks(arm, field) end)
  local groups = fields.group(having[1] and having or arms, field)
  return tables.map(groups, function(group)
    local is_member = {}
    for _, arm in ipairs(group) do is_member[arm] = true end
    local part = #having == #arms and group
      or tables.filter(arms, function(arm) return is_member[arm] or planned.lacks(arm, field) end)
    return tables.update(part, { key = group.key, example = group[1] })
  end)
end

---Like `parts`, and rising if the values are numbers.
---@param arms Arm[]
---@param field string
---@return (Group|{ example: Arm })[]
function fields.sorted_parts(arms, field)
  local parts = fields.parts(arms, field)
  if not tables.find(parts, function(part) return type(planned.field(part.example, field)) ~= "number" end) then
    table.sort(parts, function(a, b) return planned.field(a.example, field) < planned.field(b.example, field) end)
  end
  return parts
end

---Those of the fields in which the arms differ, leaving out any that those before it, or `known`, already decide.
---@param arms Arm[]
---@param known string[]?
---@param first string[]? to try before the rule and the axes
---@return string[]
function fields.varying(arms, known, first)
  local axes, found = fields.axes(arms), {}
  -- That an arm lacks a setting tells a reader nothing, so the rule is named and goes before the settings.
  local lacked = tables.find(known or {}, function(field)
    return tables.find(arms, function(arm) return planned.lacks(arm, field) end)
  end)
  local is_rule = function(field) return field == "rule" end
  if lacked and not tables.find(known, is_rule) and fields.group(arms, "rule")[2] then found[1] = "rule" end
  local named = tables.filter(axes, function(axis) return axis ~= "preset" and arms[1].labels[axis] end)
  -- The winners of a `tune` are told apart by their contests, and not by the values that they happened to win with.
  local tuning = arms[1] and arms[1].study.declaration.tuning
  local order = tables.join(first, named, tables.filter(axes, is_rule), tuning and fields.list(tuning.by), axes)
  local used = tables.join(known, found)
  local groups = #fields.group(arms, used)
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
      return planned.field(arm, field) ~= nil and describe(arm, field) or nil
    end)
    local changes = #tables.map(values, function(value, at) return value ~= values[at - 1] or nil end)
    rank[field] = changes / math.max(1, #values) + place * 1e-9
  end
  local ordered = tables.merge(names)
  table.sort(ordered, function(a, b) return rank[a] < rank[b] end)
  return ordered
end

return fields
