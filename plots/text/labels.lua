-- What readers see in place of the names of settings and arms. An item's `labels` win over all that is here.
local config = require "config"
local fields = require "plots.fields"
local planned = require "store.planned"
local tables = require "tables"
local text = require "text"

local labels = {}

local NOT_SETTINGS = { arm = { label = "Arm" }, name = { label = "Arm" } }

local rows_by_study = setmetatable({}, { __mode = "k" })

-- What the engine's table says of a field, under any of the study's rules.
local function row_of(item, field)
  local study = item.study
  if not rows_by_study[study] then
    rows_by_study[study] = tables.merge(config.rows())
    for _, rule in ipairs(tables.unique(tables.map(study.arms, function(arm) return arm.given.rule end))) do
      for name, row in pairs(config.rows(rule)) do rows_by_study[study][name] = rows_by_study[study][name] or row end
    end
  end
  return NOT_SETTINGS[field] or rows_by_study[study][field] or {}
end

local function symbol_of(row)
  return row.symbol and row.symbol:gsub("_(.*)", text.subscript)
end

---@param words string
---@return string
function labels.capital(words)
  return (words:gsub("^%l", string.upper))
end

---What the study calls this arm, field, value or metric, if it says.
---@param item Item
---@param name string
---@return string?
function labels.given(item, name)
  return item.labels and item.labels[name]
end

local function words_for(item, field)
  return row_of(item, field).label or labels.capital((field:gsub("_", " ")))
end

---For an axis.
---@param item Item
---@param field string
---@return string
function labels.field(item, field)
  local sign = symbol_of(row_of(item, field))
  return labels.given(item, field) or words_for(item, field) .. (sign and " " .. sign or "")
end

---For the head of a column.
---@param item Item
---@param field string
---@return string
function labels.heading(item, field)
  return labels.given(item, field) or symbol_of(row_of(item, field)) or words_for(item, field)
end

---For the middle of a sentence or a legend.
---@param item Item
---@param field string
---@return string
function labels.word(item, field)
  local row = row_of(item, field)
  local short = labels.given(item, field) or symbol_of(row) or row.short_label
  return short or (words_for(item, field):gsub("^%u%l", string.lower))
end

local function given_for(item, field, value)
  return labels.given(item, field .. "=" .. tables.show(value)) or type(value) == "string" and labels.given(item, value)
end

---@param item Item
---@param field string
---@param value any
---@return string
function labels.of_value(item, field, value)
  if value == nil then return "–" end
  return given_for(item, field, value) or (row_of(item, field).value_labels or {})[value] or tables.brief(value)
end

---@param item Item
---@param arm Arm
---@param field string
---@return string
function labels.value(item, arm, field)
  return labels.of_value(item, field, planned.field(arm, field))
end

---The value, with the field's name where the value alone would say too little.
---@param item Item
---@param arm Arm
---@param field string
---@return string
function labels.describe(item, arm, field)
  local value, shown = planned.field(arm, field), labels.value(item, arm, field)
  local speaks_for_itself = fields.is_name(arm, field) or row_of(item, field).value_labels
  if speaks_for_itself or given_for(item, field, value) then return shown end
  return labels.word(item, field) .. (type(value) == "string" and ": " or "\u{A0}=\u{A0}") .. shown
end

---@param arm Arm
---@return boolean # whether the study gave it its name
function labels.is_named(arm)
  return arm.declared.name ~= nil or arm.study.declaration.base.name ~= nil
end

---The fields that tell the arms apart, besides `known`. Where the study names arms, their names come first.
---@param arms Arm[]
---@param known string[]?
---@return string[]
function labels.telling(arms, known)
  local telling = fields.varying(arms, known, tables.find(arms, labels.is_named) and { "name" } or nil)
  local all = tables.join(known, telling)
  return #fields.group(arms, all) < #arms and tables.append(telling, { "arm" }) or telling
end

-- A name that dbpc made spells out settings. This gives the fields behind it.
local function fields_behind(item, arm, field)
  local is_name = field == "name" or field == "arm"
  if not is_name or labels.is_named(arm) or labels.given(item, arm.labels.name) then return { field } end
  local name = " " .. planned.field(arm, field) .. " "
  local spelt = tables.filter(tables.unique(arm.axes), function(axis)
    return name:find(" " .. (arm.labels[axis] or axis .. "="), 1, true)
  end)
  return spelt[1] and not arm.declared.test and spelt or { field }
end

---An arm in terms of these fields alone.
---@param item Item
---@param arm Arm
---@param telling string[]
---@return string
function labels.arm(item, arm, telling)
  if telling[1] and labels.given(item, arm.name) then return labels.given(item, arm.name) end
  local said = {}
  for _, field in ipairs(telling) do tables.append(said, fields_behind(item, arm, field)) end
  return table.concat(tables.map(tables.unique(said), function(field)
    return planned.field(arm, field) ~= nil and labels.describe(item, arm, field) or nil
  end), ", ")
end

---A function that names each of the arms by what sets it apart from the others.
---@param item Item
---@param arms Arm[]
---@param known string[]? fields that the reader is told in another way
---@return fun(arm: Arm): string
function labels.namer(item, arms, known)
  local telling = labels.telling(arms, known)
  return function(arm) return labels.arm(item, arm, telling) end
end

return labels
