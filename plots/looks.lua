-- The fields that several kinds of tables and figures share. `style { ... }` sets some of them for a whole report.
local check = require "check"
local colours = require "plots.draw.colours"
local legend = require "plots.draw.legend"
local selectors = require "plots.selectors"
local tables = require "tables"
local text = require "text"

local looks = {}

---@class FieldSet
---@field title string
---@field fields table<string, Field>

---@param choices any[]
---@return string # such as `"high", "low" or false`
function looks.alternatives(choices)
  local words = tables.map(choices, function(choice)
    return type(choice) == "string" and '"' .. choice .. '"' or tostring(choice)
  end)
  return table.concat(words, ", ", 1, #words - 1) .. " or " .. words[#words]
end

---@param sets FieldSet[]
---@return table<string, Field>
function looks.fields_of(sets)
  return tables.merge(table.unpack(tables.map(sets, function(set) return set.fields end)))
end

local function from_to(low, high, unit)
  return function(value, key)
    if low <= value and value <= high then return end
    check.reject("%s is from %g to %g %s, not %s", key, low, high, unit, tables.show(value))
  end
end

---Refuses text that a table or a figure could not show. Empty text stands for none.
---@param value any
---@param key string
function looks.check_label(value, key)
  if value ~= "" and not text.is_label(value) then check.reject("%s must be %s", key, text.LABEL_RULE) end
end

local function check_labels(given)
  for name, label in tables.sorted(given) do
    if type(name) ~= "string" or not text.is_label(label) then
      check.reject('write labels = { ["a name"] = "its label" }, where a label is %s', text.LABEL_RULE)
    end
  end
end

local function check_words(list, key)
  for _, words in ipairs(list) do
    if type(words) ~= "string" then check.reject("%s is a list of texts, and %s is none", key, tables.show(words)) end
  end
end

local function check_font(name)
  if not name:find "^[%w -]+$" then check.reject "font is a family's name, such as \"Times\"" end
end

local PLACES = tables.append({ "above", "right" }, legend.CORNERS)

local function check_legend(place)
  if place and not tables.find(PLACES, function(each) return each == place end) then
    check.reject('legend is false, or one of: "%s"', table.concat(PLACES, '", "'))
  end
end

local function check_range(range, key)
  local low, high = range[1], range[2]
  local has_ends = #range == 2 and type(low) == "number" and type(high) == "number"
  if not (has_ends and low < high and high - low < math.huge) then check.reject("write %s = { low, high }", key) end
end

local BOTH = { true, false }

looks.EVERY_ITEM = { title = "Every item", fields = {
  where = {
    selectors.TYPES .. "?", help = "The arms to show.", default = "all", names = "arms",
    examples = { { rule = "dbpc" } },
  },
  each = {
    "string?", help = "Each value of this setting or axis gets a table or figure of its own.", names = "field",
    examples = { "rule", "lr_w" },
  },
  name = { "string?", help = "The name of the item's files.", examples = { "mine" } },
  title = { "string?", help = "The heading above the item.", check = looks.check_label, examples = { "50% of a_b" } },
  split = {
    "string?", help = "The split whose numbers are shown.", default = '"test", where there is a choice',
    choices = { "train", "validation", "test" },
  },
  labels = {
    "table?", help = "New names for arms, settings, values or metrics.", check = check_labels,
    examples = { { lr_w = "Rate" }, { ["rule=dbpc"] = "Ours" } },
  },
} }

looks.TABLE = { title = "Tables", fields = {
  width = {
    "number?", help = "The table's greatest width in LaTeX, in inches.", default = "5.5",
    check = from_to(1, 30, "inches"),
    examples = { 3.15 },
  },
  hide = {
    "list?", help = "The columns to leave out. Name them as in the table's CSV file, which still has them.",
    check = check_words, examples = { { "note" } },
  },
  notes = {
    "list?", help = "Sentences to put below the table.", check = check_words, examples = { { "A remark." } },
  },
} }

looks.FIGURE = { title = "Figures", fields = {
  width = {
    "number?", help = "The figure's width in inches.", default = "3.25, or 5.5 with panels",
    check = from_to(1, 30, "inches"),
    examples = { 2.5, 5.5 },
  },
  height = {
    "number?", help = "The figure's height in inches.", default = "what the content needs",
    check = from_to(0.8, 30, "inches"),
    examples = { 2.2 },
  },
  notes = {
    "boolean?", help = "With `false`, the notes go to `NAME.caption.txt` and `NAME.caption.tex`.", default = "true",
    examples = BOTH,
  },
  font = {
    "string?", help = "The font family.", default = '"DejaVu Sans"', check = check_font, examples = { "Times" },
  },
  font_size = {
    "number?", help = "The size of labels, in points. Ticks, legends and notes are a point smaller.", default = "8",
    check = from_to(4, 40, "points"), examples = { 7, 10 },
  },
} }

local function axis_label(name)
  return {
    "string?", help = ('The label of the %s axis, or `""` for none.'):format(name), check = looks.check_label,
    default = "the field or metric in words", examples = { "A label", "" },
  }
end

looks.AXES = { title = "Axes", fields = {
  x_label = axis_label "x",
  y_label = axis_label "y",
  colours = {
    "table?", check = colours.check, examples = { { "black", "#D55E00" }, { DBPC = "green" } },
    help = "A list of colours, or a colour for each series by its name. A heat map blends the list, from low to "
      .. 'high. A colour is "#RRGGBB", or ' .. looks.alternatives(tables.keys(colours.NAMED)) .. ".",
  },
} }

local function axis_range(name)
  return {
    "list?", help = ("The two ends of the %s axis. A note names any series that lies outside."):format(name),
    default = "room for every mean", check = check_range, examples = { { 0, 100 } },
  }
end

local function logarithmic(name)
  return {
    "boolean?", help = ("Whether the %s axis is logarithmic. A zero is then drawn beyond a gap."):format(name),
    default = "what suits the values", examples = BOTH,
  }
end

looks.CHART = { title = "Charts", fields = {
  legend = {
    "string|boolean?", help = ("Where the legend goes: %s."):format(looks.alternatives(tables.join(PLACES, { false }))),
    default = "where it covers nothing", check = check_legend, examples = { "right", "top left", false },
  },
  x_range = axis_range "x",
  y_range = axis_range "y",
  log_x = logarithmic "x",
  log_y = logarithmic "y",
} }

looks.PANELS = { title = "Panels", fields = {
  panels = {
    "string?", help = "Each value of this setting or axis gets a panel.", names = "field", examples = { "rule" },
  },
  panel_columns = { "count?", help = "How many panels stand side by side.", examples = { 1, 2 } },
} }

local function sharing(name)
  return {
    "boolean?", help = ("With `false`, each panel has its own range of %s."):format(name), default = "true",
    examples = BOTH,
  }
end

looks.SHARED_AXES = { title = "Axes of panels", fields = { share_x = sharing "x", share_y = sharing "y" } }

looks.PANELLED_CHART = { looks.FIGURE, looks.AXES, looks.CHART, looks.PANELS, looks.SHARED_AXES }

---@type Field
looks.APART = {
  selectors.TYPES .. "|boolean?", names = "arms", examples = { true, { rule = "dbpc" } },
  help = "The arms whose seeds are shown one by one. Choose them as with `where`, or write `true` for all.",
}

---@type table<string, Field>
looks.STYLE = tables.update(looks.fields_of { looks.FIGURE, looks.AXES },
  { labels = looks.EVERY_ITEM.fields.labels, legend = looks.CHART.fields.legend })

---The item, with what it leaves to the style. A table takes only the labels.
---@param item Item
---@param style table
---@return Item
function looks.styled(item, style)
  local inherited = item.kind.form == "figure" and tables.merge(style) or {}
  -- A style's colours are for series, and would make a poor scale.
  if not item.kind.all_fields.legend then inherited.colours = nil end
  return tables.merge(inherited, item, { labels = tables.merge(style.labels, item.labels), given = item })
end

return looks
