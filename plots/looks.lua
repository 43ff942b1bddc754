-- The fields that set how tables and figures look. `style { ... }` sets them for a whole report.
local check = require "check"
local legend = require "plots.draw.legend"
local tables = require "tables"
local text = require "text"

local looks = {}

looks.TABLE = { labels = "table?", width = "number?" }
looks.FIGURE = {
  labels = "table?", width = "number?", height = "number?", notes = "boolean?", font = "string?", font_size = "number?",
}
looks.AXES = tables.merge(looks.FIGURE, { x_label = "string?", y_label = "string?" })
looks.PANELS = { panels = "string?", panel_columns = "count?" }
looks.CHART = tables.merge(looks.AXES, {
  legend = "string|boolean?", x_range = "list?", y_range = "list?", log_x = "boolean?", log_y = "boolean?",
})
looks.PANELLED_CHART = tables.merge(looks.CHART, looks.PANELS, { share_x = "boolean?", share_y = "boolean?" })
looks.STYLE = tables.merge(looks.AXES, { legend = "string|boolean?" })

local LIMITS = { width = { 1, 30, "inches" }, height = { 0.8, 30, "inches" }, font_size = { 4, 40, "points" } }
local PLACES = tables.append({ "above", "right" }, legend.CORNERS)

---@param given table an item's fields, or the style's
function looks.check(given)
  for key, limits in tables.sorted(LIMITS) do
    if given[key] and not (limits[1] <= given[key] and given[key] <= limits[2]) then
      check.reject("%s is from %g to %g %s, not %s", key, limits[1], limits[2], limits[3], tables.show(given[key]))
    end
  end
  for _, key in ipairs { "title", "x_label", "y_label" } do
    if given[key] and given[key] ~= "" and not text.is_label(given[key]) then
      check.reject("%s must be %s", key, text.LABEL_RULE)
    end
  end
  for name, label in tables.sorted(given.labels or {}) do
    if type(name) ~= "string" or not text.is_label(label) then
      check.reject('write labels = { ["a name"] = "its label" }, where a label is %s', text.LABEL_RULE)
    end
  end
  if given.font and not given.font:find "^[%w -]+$" then check.reject "font is a family's name, such as \"Times\"" end
  if given.legend and not tables.find(PLACES, function(place) return place == given.legend end) then
    check.reject('legend is false, or one of: "%s"', table.concat(PLACES, '", "'))
  end
end

---The item, with what it leaves to the style. A table takes only the labels.
---@param item Item
---@param style table
---@return Item
function looks.styled(item, style)
  return tables.merge(item.kind.fields.height and style or nil, item,
    { labels = tables.merge(style.labels, item.labels) })
end

return looks
