-- The kinds of tables and figures. Each is one file of plots/tables or plots/figures, whose name is its verb.
local check = require "check"
local embedded = require "native.embedded"
local fields = require "plots.fields"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local selectors = require "plots.selectors"
local tables = require "tables"

local kinds = {}

---@class Field what a kind says of one of its fields
---@field [1] string its type, as `check.field` takes it
---@field help string
---@field default string? in words
---@field choices any[]? the only values that it takes
---@field examples any[]? values that suit a study with the axes `rule` and `lr_w`; the choices, if not given. A
---function is given as its source.
---@field names "field"|"metric"|"arms"? what its value, or each value of its list, must name
---@field also string[]? words that it takes besides those names
---@field entries table<string, Field>? of a list whose entries are names, or tables of a name and these
---@field check (fun(value: any, key: string))? refuses a bad value as the script is read

---@class Kind
---@field help string
---@field fields table<string, Field> its own
---@field shares FieldSet[] those that it has in common with other kinds
---@field check (fun(item: Item, arms: Arm[], study: Study))? before any training, for what the fields cannot say
---@field make fun(page: Page, item: Item, arms: Measured[])
---@field of_trials boolean? its arms are the candidates of a `tune`, and every `tune` gets one
---@field verb string
---@field form "table"|"figure"
---@field all_fields table<string, Field>

---@type table<string, Kind>
kinds.all = {}

for path in pairs(embedded) do
  local form, verb = path:match "^plots/(%l+)s/([%w_]+)%.lua$"
  if form == "table" or form == "figure" then
    local kind = require(("plots.%ss.%s"):format(form, verb))
    kind.verb, kind.form, kind.shares = verb, form, tables.join({ looks.EVERY_ITEM }, kind.shares)
    kind.all_fields = tables.update(looks.fields_of(kind.shares), kind.fields)
    kinds.all[verb] = kind
  end
end

local function is_among(value, list)
  return tables.find(list, function(each) return each == value end) ~= nil
end

---Checks the values that a script gave, each by itself.
---@param verb string
---@param given any
---@param declared table<string, Field>
function kinds.check_values(verb, given, declared)
  local types = {}
  for key, field in pairs(declared) do types[key] = field[1] end
  for key, value in tables.sorted(check.fields(verb, given, types)) do
    local field = declared[key]
    if field.choices and not is_among(value, field.choices) then
      check.reject("%s is %s", key, looks.alternatives(field.choices))
    end
    if field.check then field.check(value, key) end
    for _, entry in ipairs(field.entries and value or {}) do
      local named = type(entry) == "table" and tables.merge(entry) or { entry }
      if type(table.remove(named, 1)) ~= "string" then check.reject("each entry of %s starts with a name", key) end
      kinds.check_values("an entry of " .. key, named, field.entries)
    end
  end
end

local function names_in(value, field)
  return tables.filter(fields.list(value), function(name) return not is_among(name, field.also or {}) end)
end

local NAME_CHECKS = {
  arms = function(item, _, key) selectors.check(item.study, item.study.arms, key, item[key]) end,
  field = function(item, arms, key, field) fields.check(arms, names_in(item[key], field)) end,
  metric = function(item, arms, key, field)
    for _, spec in ipairs(names_in(item[key], field)) do metrics.check(item, arms, spec) end
  end,
}

---Before training: all that the item's fields name must exist.
---@param item Item
---@param arms Arm[]
function kinds.check_names(item, arms)
  for key, field in tables.sorted(item.kind.all_fields) do
    if field.names and item[key] then NAME_CHECKS[field.names](item, arms, key, field) end
  end
end

return kinds
