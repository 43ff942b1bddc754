-- A figure of series on two axes, in one panel or in several that share the axes and the legend.
local axis = require "plots.draw.axis"
local Canvas = require "plots.draw.canvas"
local colours = require "plots.draw.colours"
local notes = require "plots.text.notes"
local layout = require "plots.draw.panels"
local series = require "plots.draw.series"
local tables = require "tables"
local text = require "text"

local chart = {}

---@class Chart
---@field x Wish
---@field y Wish
---@field panels { title: string?, wishes: table<string, Wish>?, [integer]: Series }[]
---@field arms Measured[]
---@field averaged Measured[]? those that are drawn as means, if not all
---@field title string?
---@field notes string[]?
---@field mark string? what stays in the picture without the notes, besides what its arms call for

local MOST_SERIES, GREY_STYLES = 30, 200
local CSV_COLUMNS = { "series", "x", "y", "y_low", "y_high", "x_low", "x_high", "seeds", "seed", "arm", "panel" }

local function all_series(panels)
  local all = {}
  for _, panel in ipairs(panels) do tables.append(all, panel) end
  return all
end

-- A style for each name, up to the most. A name keeps the one that it had in an earlier figure, if that is free.
local function styles_for(names, earlier)
  local styles, taken, free = {}, {}, 1
  names = table.move(names, 1, MOST_SERIES, 1, {})
  for _, name in ipairs(names) do
    if earlier[name] and not taken[earlier[name]] then styles[name], taken[earlier[name]] = earlier[name], true end
  end
  for _, name in ipairs(names) do
    while taken[free] do free = free + 1 end
    if not styles[name] then styles[name], taken[free] = free, true end
    earlier[name] = earlier[name] or styles[name]
  end
  return styles
end

-- Series of one name look alike in every panel. Gives the entries of the legend, and the count of those in colour.
local function assign_styles(page, panels)
  local groups, entries, greys = tables.group(all_series(panels), function(each) return each.name end), {}, {}
  local names = tables.map(groups, function(group) return not group[1].grey and group.key or nil end)
  local styles = styles_for(names, page.styles)
  for _, group in ipairs(groups) do
    local style = styles[group.key] or group[1].grey and GREY_STYLES + #greys % MOST_SERIES + 1
    local entry = { name = group.key, style = style }
    for _, each in ipairs(group) do
      local is_line = each.form == "level" or each.form == "upright"
      each.style, entry.mark = style, entry.mark or not is_line
      local is_joined = each[2] and series.JOINED[each.form]
      entry.line = entry.line or is_line or is_joined
    end
    if style and group.key ~= "" then table.insert(group[1].grey and greys or entries, entry) end
  end
  return tables.append(entries, greys), #names
end

-- The colours that the item gives its line styles: a list in the order of the series, or each by a series's name.
local function colours_of(page, item, panels)
  local given, chosen, used = item.colours or {}, {}, {}
  local own = tables.filter(all_series(panels), function(each) return not each.grey end)
  for at, group in ipairs(tables.group(own, function(each) return each.style end)) do
    local key = colours.key_for(given, group[1]) or given[1] and (at - 1) % #given + 1
    if key then chosen[group.key], used[key] = colours.code(given[key]), true end
  end
  for key in tables.sorted(item.given.colours or {}) do
    if type(key) == "string" and not used[key] then
      page:remark(("The %s at %s has no series '%s' to colour."):format(item.verb, item.place, key))
    end
  end
  return chosen
end

local function values_on(name, panels)
  local values, intervals = {}, {}
  local prefix = name == "x" and "x_" or ""
  local low, high = prefix .. "low", prefix .. "high"
  for _, each in ipairs(all_series(panels)) do
    for _, point in ipairs(each) do
      values[#values + 1], intervals[#intervals + 1] = point[name], point[low] and { point[low], point[high] }
    end
  end
  return values, intervals
end

-- Settles the scale that the item left open, and owns up to one that the values do not allow.
local function scaled(wish, values, remarks)
  local sorted = tables.join(values, wish.scale == "log" and wish.range or nil)
  table.sort(sorted)
  local least, median, most = sorted[1] or 1, sorted[(#sorted + 1) // 2] or 1, sorted[#sorted] or 1
  local is_free = wish.near_100 and not (wish.scale or wish.range)
  local crowds_near_100 = median > 90 and most < 100 and 100 - least > 4 * (100 - most)
  if wish.scale == "log" and least < 0 then
    remarks.mark = "linear axis"
    remarks[#remarks + 1] = ("%s is on a linear axis: a logarithmic one cannot show %.3g."):format(wish.label, least)
    return tables.merge(wish, { scale = "linear" })
  elseif wish.scale == "log" and least == 0 then
    remarks[#remarks + 1] = "The axis is logarithmic, with zero beyond its break."
  elseif is_free and crowds_near_100 then
    remarks[#remarks + 1] = "The accuracy axis is logarithmic in the error."
    return tables.merge(wish, { scale = "error" })
  end
  return wish
end

-- Gives each panel its axis of this name.
local function set_axis(name, item, content, panels, remarks)
  local wish = tables.merge(content[name], { label = item[name .. "_label"], range = item[name .. "_range"] })
  wish = scaled(wish, (values_on(name, panels)), remarks)
  local shared = axis.make(wish, values_on(name, panels))
  for _, panel in ipairs(panels) do
    local own = (panel.wishes or {})[name]
    if own then own = tables.merge(scaled(own, (values_on(name, { panel })), remarks), { label = wish.label }) end
    panel[name] = item["share_" .. name] == false and axis.make(own or wish, values_on(name, { panel })) or shared
  end
end

-- What the intervals are, and what the ranges leave out.
local function remarks_on_drawing(panels, averaged)
  local hidden, shapes, cut = {}, {}, false
  for _, panel in ipairs(panels) do
    for _, each in ipairs(panel) do
      local visible = tables.filter(each, function(point)
        return (not point.y or axis.shows(panel.y, point.y)) and (not point.x or axis.shows(panel.x, point.x))
      end)
      if not visible[1] then hidden[#hidden + 1] = each.name ~= "" and each.name or "the only series" end
      for _, point in ipairs(visible) do
        if point.low or point.x_low then shapes[#shapes + 1] = series.BANDED[each.form] and "band" or "bar" end
        cut = cut or point.low and not (axis.shows(panel.y, point.low) and axis.shows(panel.y, point.high))
      end
    end
  end
  local shape = shapes[1] and table.concat(tables.unique(shapes), " or ") or "bar"
  return tables.join(notes.on_intervals(averaged, ("a %s is"):format(shape)), { cut and "Some pass the edge." or nil },
    { hidden[1] and ("Wholly outside the range shown: %s."):format(table.concat(tables.unique(hidden), "; ")) })
end

local function for_csv(label)
  return (text.plain(label):gsub("\u{A0}", " "))
end

local function rows_of(panels)
  local rows = {}
  for _, panel in ipairs(panels) do
    for _, each in ipairs(panel) do
      for _, point in ipairs(each) do
        rows[#rows + 1] = tables.merge(point, {
          series = each.name ~= "" and for_csv(each.name) or point.arm, panel = panel.title and for_csv(panel.title),
          x = point.x_name, y = point.y_name, y_low = point.low, y_high = point.high, seeds = point.count,
        })
      end
    end
  end
  return rows
end

-- A panel goes if only lines for reference are left in it.
local function keep_series(panels, wanted)
  return tables.map(panels, function(panel)
    local kept = tables.update(tables.filter(panel, wanted), { title = panel.title, wishes = panel.wishes })
    return tables.find(kept, function(each) return not each.grey end) and kept
  end)
end

---Draws series of points. With no point at all there is no figure.
---@param page Page
---@param item Item
---@param name string
---@param content Chart
function chart.draw(page, item, name, content)
  local panels = keep_series(content.panels, function(each) return each[1] end)
  if not panels[1] then return end
  local entries, count = assign_styles(page, panels)
  local rows, remarks = rows_of(panels), {}
  panels = keep_series(panels, function(each) return each.style end)
  if count > MOST_SERIES then
    remarks = { ("Only the first %d of %d series are drawn."):format(MOST_SERIES, count), mark = "not all series" }
  end
  for at, panel in ipairs(panels[2] and panels or {}) do
    panel.title = ("(%s) %s"):format(text.letter(at), panel.title or "")
  end
  set_axis("x", item, content, panels, remarks)
  set_axis("y", item, content, panels, remarks)
  local canvas = Canvas.new(item, {
    width = Canvas.width_for(item, #panels), title = content.title or item.title,
    mark = notes.mark(page.study, content.arms, remarks.mark or content.mark),
    notes = tables.join(remarks_on_drawing(panels, content.averaged or content.arms), tables.unique(remarks),
      content.notes, notes.on(page.study, content.arms, item)),
  })
  canvas.colours = colours_of(page, item, panels)
  layout.draw(canvas, panels, entries)
  page:figure(name, canvas, CSV_COLUMNS, rows)
end

return chart
