-- A figure of series on two axes, in one panel or in several that share the axes and the legend.
local axis = require "report.axis"
local Canvas = require "report.canvas"
local legend = require "report.legend"
local notes = require "report.notes"
local series = require "report.series"
local tables = require "tables"
local text = require "text"

local chart = {}

---@class Chart
---@field x Wish
---@field y Wish
---@field panels { title: string?, [integer]: Series }[]
---@field arms Measured[]
---@field title string?
---@field notes string[]?

local MOST_SERIES, GREY_STYLES, TICK, PANEL_GAP, LEAST_HEIGHT = 16, 200, 0.07, 0.14, 0.6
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
      entry.line = entry.line or is_line or each[2] and (each.form == "curve" or each.form == "joined")
    end
    if style and group.key ~= "" then table.insert(group[1].grey and greys or entries, entry) end
  end
  return tables.append(entries, greys), #names
end

local function values_on(name, panels)
  local values, intervals = {}, {}
  local low, high = name == "x" and "x_low" or "low", name == "x" and "x_high" or "high"
  for _, each in ipairs(all_series(panels)) do
    for _, point in ipairs(each) do
      values[#values + 1], intervals[#intervals + 1] = point[name], point[low] and { point[low], point[high] }
    end
  end
  return values, intervals
end

-- Settles the scale that the item left open, and owns up to one that the values do not allow.
local function scaled(wish, values, remarks)
  local sorted = tables.merge(values)
  table.sort(sorted)
  local least, median, most = sorted[1] or 1, sorted[(#sorted + 1) // 2] or 1, sorted[#sorted] or 1
  if wish.scale == "log" and least < 0 then
    remarks.mark = "linear axis"
    remarks[#remarks + 1] = ("%s is on a linear axis: a logarithmic one cannot show %.3g."):format(wish.label, least)
    return tables.merge(wish, { scale = "linear" })
  elseif wish.scale == "log" and least == 0 then
    remarks[#remarks + 1] = "The axis is logarithmic, with zero beyond its break."
  elseif wish.near_100 and not wish.scale and not wish.range and median > 90 and most < 100
    and 100 - least > 4 * (100 - most) then
    remarks[#remarks + 1] = "The accuracy axis is logarithmic in the error."
    return tables.merge(wish, { scale = "error" })
  end
  return wish
end

local function remarks_on_drawing(panels, y_of, arms)
  local hidden, shapes, cut = {}, {}, false
  for at, panel in ipairs(panels) do
    local y = y_of[at]
    local function shows(value) return y.low - 1e-9 <= y.place(value) and y.place(value) <= y.high + 1e-9 end
    for _, each in ipairs(panel) do
      local visible = tables.filter(each, function(point) return not point.y or shows(point.y) end)
      hidden[#hidden + 1] = not visible[1] and (each.name ~= "" and each.name or "the only series") or nil
      for _, point in ipairs(visible) do
        shapes[#shapes + 1] = point.low and ((each.form == "level" or each.form == "curve") and "band" or "bar")
        cut = cut or point.low and not (shows(axis.limited(y, point.low)) and shows(axis.limited(y, point.high)))
      end
    end
  end
  local remarks = notes.on_intervals(arms,
    ("a %s is"):format(shapes[1] and table.concat(tables.unique(shapes), " or ") or "bar"))
  remarks[#remarks + 1] = cut and "Some pass the edge." or nil
  remarks[#remarks + 1] = hidden[1]
    and ("Wholly outside the range shown: %s."):format(table.concat(tables.unique(hidden), "; "))
  return remarks
end

local function labels_of(ticks)
  return tables.map(ticks, function(tick) return tick.label end)
end

-- The panels' boxes and ticks, with `above` and `beside` kept free for a legend.
local function lay_out(canvas, figure, above, beside)
  local item, count, small = canvas.item, #figure.panels, canvas.small
  local columns = math.min(count, item.panel_columns or (count == 4 and 2 or 3))
  local rows, line = math.ceil(count / columns), Canvas.line(canvas.size)
  local layout = { columns = columns, height = 1.5, y_label = { "" } }
  for _ = 1, 3 do -- ticks and margins depend on each other
    layout.y_ticks = tables.map(figure.y_of, function(y) return axis.ticks(y, layout.height, small, true) end)
    local numbers = TICK
    for _, ticks in ipairs(layout.y_ticks) do
      numbers = math.max(numbers, TICK + Canvas.widest(labels_of(ticks), small))
    end
    layout.left = math.max(Canvas.EDGE + #layout.y_label * line + 0.04 + numbers,
      layout.below and layout.below.overhang or 0)
    layout.gap = PANEL_GAP + (item.share_y == false and numbers - 0.04 or 0)
    layout.width = math.max(0.3,
      (canvas.width - layout.left - (layout.right or 0.08) - beside - (columns - 1) * layout.gap) / columns)
    layout.x_ticks = axis.ticks(figure.x, layout.width, small, false)
    local last = layout.x_ticks[#layout.x_ticks]
    layout.right = Canvas.EDGE + math.max(0.03, last and not figure.x.names
      and Canvas.measurer(small)(last.label) / 2 - (1 - axis.share(figure.x, last.at)) * layout.width or 0)
    layout.below = axis.below(layout.x_ticks, figure.x.names and layout.width / #figure.x.names or math.huge, small)
    layout.x_label = Canvas.wrap(figure.x.label, canvas.width - layout.left - beside, canvas.size)
    layout.titles, layout.heading = {}, 0.05
    for at, panel in ipairs(figure.panels) do
      layout.titles[at] = Canvas.wrap(panel.title, layout.width, canvas.size)
      layout.heading = math.max(layout.heading, #layout.titles[at] * line + 0.04)
    end
    layout.top = canvas.top + above
    layout.under = TICK - 0.01 + layout.below.height + 0.01
    layout.foot = #layout.x_label * line
      + canvas:room_for_mark(layout.x_label[1] and Canvas.widest(layout.x_label, canvas.size))
    layout.row_gap = count % columns > 0 and layout.under or 0.08
    local fixed = layout.top + rows * layout.heading + (rows - 1) * layout.row_gap + layout.under + layout.foot
      + canvas.foot
    layout.height = canvas.height and math.max(LEAST_HEIGHT, (canvas.height - fixed) / rows)
      or math.max(1.15, math.min(0.66 * layout.width, 2.4))
    layout.span = rows * (layout.heading + layout.height) + (rows - 1) * layout.row_gap
    layout.y_label = Canvas.wrap(figure.y.label, layout.span + 0.1, canvas.size)
  end
  layout.boxes = tables.map(figure.panels, function(_, at)
    return {
      left = layout.left + (at - 1) % columns * (layout.width + layout.gap), width = layout.width,
      height = layout.height,
      top = layout.top + layout.heading + (at - 1) // columns * (layout.heading + layout.height + layout.row_gap),
    }
  end)
  return layout
end

-- Without a wish, a legend goes where it covers nothing, and else above the panels.
local function lay_out_with_legend(canvas, figure, entries)
  local place, room = canvas.item.legend, canvas.width - 2 * Canvas.EDGE
  local layout = lay_out(canvas, figure, 0, 0)
  if place == false or not entries[1] then return layout end
  local arrangement, box
  if place == "right" then
    arrangement = legend.arrange(entries, 0.4 * room, canvas.small, 1)
    layout = lay_out(canvas, figure, 0, arrangement.width + 0.06)
    box = { left = canvas.width - Canvas.EDGE - arrangement.width, top = layout.boxes[1].top }
  elseif place and place ~= "above" then
    arrangement = legend.arrange(entries, layout.width - 0.15, canvas.small, 1)
    box = legend.within(arrangement, layout.boxes[1], place)
  elseif not place and not figure.panels[2] then
    local inked = series.inked(figure.panels[1], figure.x, figure.y_of[1], layout.boxes[1])
    arrangement, box = legend.free_place(entries, layout.boxes[1], canvas.small, inked)
  end
  if not box then
    arrangement = legend.arrange(entries, room, canvas.small)
    layout = lay_out(canvas, figure, arrangement.height + 0.02, 0)
    local centred = (layout.left + canvas.width - layout.right - arrangement.width) / 2
    box = { left = math.min(centred, canvas.width - Canvas.EDGE - arrangement.width), top = canvas.top }
  elseif place and place ~= "right" then
    canvas:add(("set object rectangle from screen X(%.3f), Y(%.3f) to screen X(%.3f), Y(%.3f) front noclip "
      .. "fillcolor rgb 'white' fillstyle transparent solid 0.85 noborder"):format(
      box.left - 0.02, box.top, box.left + box.width + 0.02, box.top + box.height))
  end
  legend.draw(canvas, arrangement, box.left, box.top)
  layout.legend_end = box.top + arrangement.height
  return layout
end

local function draw_break(canvas, x, y, upright)
  local dx, dy = upright and 0 or 0.018, upright and 0.018 or 0
  canvas:stroke({ x - dx, y - dy }, { x + dx, y + dy }, "linecolor rgb 'white' linewidth 1.5")
  for side = -1, 1, 2 do
    local slant_x, slant_y = upright and 0.035 or 0.015, upright and 0.015 or 0.035
    canvas:stroke({ x + side * dx - slant_x, y + side * dy + slant_y },
      { x + side * dx + slant_x, y + side * dy - slant_y },
      "linecolor rgb 'black' linewidth 0.6")
  end
end

local function draw_panel(canvas, figure, layout, at)
  local box, x, y = layout.boxes[at], figure.x, figure.y_of[at]
  local bottom = box.top + box.height
  canvas:panel(box, {
    "eval Axes", axis.commands("x", x, layout.x_ticks), axis.commands("y", y, layout.y_ticks[at]),
  }, series.plots(canvas, figure.panels[at], x, y, box))
  canvas:paragraph(layout.titles[at], box.left + box.width / 2,
    box.top - 0.03 - #layout.titles[at] * Canvas.line(canvas.size), {})
  for index, tick in ipairs(at + layout.columns > #figure.panels and layout.x_ticks or {}) do
    layout.below.draw(canvas, index, box.left + axis.share(x, tick.at) * box.width, bottom + TICK - 0.01)
  end
  for _, tick in ipairs(((at - 1) % layout.columns == 0 or canvas.item.share_y == false) and layout.y_ticks[at]
    or {}) do
    canvas:text(tick.label, box.left - TICK, bottom - axis.share(y, tick.at) * box.height,
      { size = canvas.small, align = "right" })
  end
  if x.gap then draw_break(canvas, box.left + axis.share(x, x.gap) * box.width, bottom, false) end
  if y.gap then draw_break(canvas, box.left, bottom - axis.share(y, y.gap) * box.height, true) end
end

local function rows_of(panels)
  local rows = {}
  for _, panel in ipairs(panels) do
    for _, each in ipairs(panel) do
      for _, point in ipairs(each) do
        rows[#rows + 1] = tables.merge(point, {
          series = each.name ~= "" and text.plain(each.name):gsub("\u{A0}", " ") or point.arm, x = point.x_name,
          y_low = point.low, y_high = point.high, seeds = point.count,
          panel = panel.title and text.plain(panel.title):gsub("\u{A0}", " "):gsub("^%(%l+%) ", ""),
        })
      end
    end
  end
  return rows
end

local function keep_series(panels, wanted)
  return tables.map(panels, function(panel)
    local kept = tables.update(tables.filter(panel, wanted), { title = panel.title })
    return tables.filter(kept, function(each) return not each.grey end)[1] and kept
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
    remarks.mark, remarks[1] = "not all series",
      ("Only the first %d of %d series are drawn."):format(MOST_SERIES, count)
  end
  local figure = { panels = panels }
  for _, name_of_axis in ipairs { "x", "y" } do
    local wish = tables.merge(content[name_of_axis], {
      label = item[name_of_axis .. "_label"], range = item[name_of_axis .. "_range"],
    })
    local values, intervals = values_on(name_of_axis, panels)
    figure[name_of_axis] = axis.make(scaled(wish, values, remarks), values[1] and values or { 1 }, intervals)
  end
  figure.y_of = tables.map(panels, function(panel)
    return item.share_y == false and axis.make(tables.merge(figure.y), values_on("y", { panel })) or figure.y
  end)
  local said = remarks_on_drawing(panels, figure.y_of, content.single_runs and {} or content.arms)
  local canvas = Canvas.new(item, {
    width = panels[2] and item.panel_columns ~= 1 and Canvas.PAGE or Canvas.COLUMN, title = content.title or item.title,
    notes = tables.append(tables.append(tables.append(said, remarks), content.notes or {}),
      notes.on(page.study, content.arms, item)),
    mark = notes.mark(page.study, content.arms, remarks.mark),
  })
  local layout = lay_out_with_legend(canvas, figure, entries)
  for at in ipairs(panels) do draw_panel(canvas, figure, layout, at) end
  local last = layout.boxes[layout.columns]
  local bottom = layout.top + layout.span + layout.under
  canvas:paragraph(layout.x_label, (layout.left + last.left + last.width) / 2, bottom, {})
  canvas:paragraph(layout.y_label, Canvas.EDGE, layout.top + (layout.heading + layout.span) / 2, { turn = 90 })
  canvas:finish(math.max(bottom + layout.foot, layout.legend_end or 0))
  page:figure(name, canvas, CSV_COLUMNS, rows)
end

return chart
