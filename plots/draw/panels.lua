-- Lays out a chart's panels, axes and legend on a canvas, and draws them.
local axis = require "plots.draw.axis"
local Canvas = require "plots.draw.canvas"
local legend = require "plots.draw.legend"
local series = require "plots.draw.series"
local tables = require "tables"

local panels = {}

---@class Panel: Series[]
---@field title string?
---@field x Axis one table for all the panels that share it
---@field y Axis

local TICK, GAP, LEAST_HEIGHT, ASPECT = 0.07, 0.14, 0.6, 0.66

-- Chooses the y ticks for the layout's height. Gives the room that they take.
local function fit_y_ticks(canvas, all, layout)
  local labels = {}
  for _, panel in ipairs(all) do
    panel.y_ticks = axis.ticks(panel.y, layout.height, canvas.small, true)
    for _, tick in ipairs(panel.y_ticks) do labels[#labels + 1] = tick.label end
  end
  return TICK + Canvas.widest(labels, canvas.small)
end

-- Chooses the x ticks for the layout's width, and the room that they need on either side and below.
local function fit_x_ticks(canvas, all, layout)
  layout.overhang, layout.right, layout.under = 0, 2 * Canvas.EDGE, 0
  for _, panel in ipairs(all) do
    local x = panel.x
    panel.x_ticks = axis.ticks(x, layout.width, canvas.small, false)
    panel.below = axis.below(panel.x_ticks, x.names and layout.width / #x.names or math.huge, canvas.small)
    layout.overhang = math.max(layout.overhang, panel.below.overhang)
    layout.under = math.max(layout.under, TICK + panel.below.height)
    local last = not x.names and panel.x_ticks[#panel.x_ticks]
    if last then
      local beyond = Canvas.widest({ last.label }, canvas.small) / 2 - (1 - axis.share(x, last.at)) * layout.width
      layout.right = math.max(layout.right, Canvas.EDGE + beyond)
    end
  end
end

local function fit_across(canvas, all, layout)
  local numbers = fit_y_ticks(canvas, all, layout)
  layout.left = math.max(Canvas.EDGE + #layout.y_label * Canvas.line(canvas.size) + 0.04 + numbers, layout.overhang)
  -- Panels with ranges of their own need room for their numbers.
  layout.gap = GAP + math.max(canvas.item.share_y == false and numbers - 0.04 or 0,
    canvas.item.share_x == false and GAP or 0)
  local room = canvas.width - layout.left - layout.right - layout.beside
  layout.width = math.max(0.3, (room + layout.gap) / layout.columns - layout.gap)
  layout.x_label = Canvas.wrap(all[1].x.label, room, canvas.size)
  fit_x_ticks(canvas, all, layout)
end

local function fit_down(canvas, all, layout)
  local rows, line = math.ceil(#all / layout.columns), Canvas.line(canvas.size)
  layout.heading = 0.05
  for _, panel in ipairs(all) do
    panel.heading = Canvas.wrap(panel.title, layout.width, canvas.size)
    layout.heading = math.max(layout.heading, #panel.heading * line + 0.04)
  end
  layout.foot = layout.under + #layout.x_label * line + canvas:room_for_mark(Canvas.widest(layout.x_label, canvas.size))
  layout.row_gap = (#all % layout.columns > 0 or canvas.item.share_x == false) and layout.under or 0.08
  local between = rows * layout.heading + (rows - 1) * layout.row_gap
  local free = canvas.height and canvas.height - layout.top - between - layout.foot - canvas.foot
  local names = all[1].y.names and (#all[1].y.names + 0.5) * 1.25 * Canvas.line(canvas.small)
  local natural = names or math.max(#all > 9 and 0.8 or 1.15, math.min(ASPECT * layout.width, 2.4))
  layout.height = free and math.max(LEAST_HEIGHT, free / rows, (names or 0) / 1.25) or natural
  layout.span = between + rows * layout.height
  layout.y_label = Canvas.wrap(all[1].y.label, layout.span + 0.1, canvas.size)
end

-- Gives each panel its box, with `above` and `beside` kept free for a legend.
local function lay_out(canvas, all, above, beside)
  local layout = {
    columns = math.min(#all, canvas.item.panel_columns or #all == 4 and 2 or 3), top = canvas.top + above,
    beside = beside, height = 1.5, y_label = { "" }, overhang = 0, right = 0.08,
  }
  for _ = 1, 3 do -- ticks and margins depend on each other
    fit_across(canvas, all, layout)
    fit_down(canvas, all, layout)
  end
  for at, panel in ipairs(all) do
    local column, row = (at - 1) % layout.columns, (at - 1) // layout.columns
    panel.box = {
      left = layout.left + column * (layout.width + layout.gap), width = layout.width, height = layout.height,
      top = layout.top + layout.heading + row * (layout.heading + layout.height + layout.row_gap),
    }
    panel.numbers_x = at + layout.columns > #all or canvas.item.share_x == false
    panel.numbers_y = column == 0 or canvas.item.share_y == false
  end
  return layout
end

-- Without a wish, a legend goes where it covers nothing, and else above the panels.
local function lay_out_with_legend(canvas, all, entries)
  local place, room = canvas.item.legend, canvas.width - 2 * Canvas.EDGE
  local layout, first = lay_out(canvas, all, 0, 0), all[1]
  if place == false or not entries[1] then return layout end
  local arrangement, box
  if place == "right" then
    arrangement = legend.arrange(entries, 0.4 * room, canvas.small, 1)
    layout = lay_out(canvas, all, 0, arrangement.width + 0.06)
    box = { left = Canvas.EDGE + room - arrangement.width, top = first.box.top }
  elseif place and place ~= "above" then
    arrangement = legend.arrange(entries, layout.width - 0.15, canvas.small, 1)
    box = legend.within(arrangement, first.box, place)
    canvas:veil(box)
  elseif not place and not all[2] then
    arrangement, box = legend.free_place(entries, first.box, canvas.small, series.inked(first))
  end
  if not box then
    arrangement = legend.arrange(entries, room, canvas.small)
    layout = lay_out(canvas, all, arrangement.height + 0.02, 0)
    local centred = (layout.left + canvas.width - layout.right - arrangement.width) / 2
    box = { left = math.min(centred, Canvas.EDGE + room - arrangement.width), top = canvas.top }
  end
  legend.draw(canvas, arrangement, box.left, box.top)
  return tables.update(layout, { legend_end = box.top + arrangement.height })
end

-- Two slashes across an axis.
local function draw_break(canvas, x, y, upright)
  local function point(along, across)
    return upright and { x + across, y - along } or { x + along, y - across }
  end
  canvas:stroke(point(-0.018, 0), point(0.018, 0), "linecolor rgb 'white' linewidth 1.5")
  for _, along in ipairs { -0.018, 0.018 } do
    canvas:stroke(point(along - 0.015, -0.035), point(along + 0.015, 0.035), "linecolor rgb 'black' linewidth 0.6")
  end
end

local function draw_panel(canvas, panel)
  local box, x, y = panel.box, panel.x, panel.y
  local function across(place) return box.left + axis.share(x, place) * box.width end
  local function down(place) return box.top + (1 - axis.share(y, place)) * box.height end
  local commands = { "eval Axes", axis.commands("x", x, panel.x_ticks), axis.commands("y", y, panel.y_ticks) }
  canvas:panel(box, commands, series.plots(canvas, panel))
  local heading_top = box.top - 0.03 - #panel.heading * Canvas.line(canvas.size)
  canvas:paragraph(panel.heading, box.left + box.width / 2, heading_top, {})
  for at, tick in ipairs(panel.numbers_x and panel.x_ticks or {}) do
    panel.below.draw(canvas, at, across(tick.at), down(y.low) + TICK - 0.01)
  end
  for _, tick in ipairs(panel.numbers_y and panel.y_ticks or {}) do
    canvas:text(tick.label, box.left - TICK, down(tick.at), { size = canvas.small, align = "right" })
  end
  if x.gap then draw_break(canvas, across(x.gap), down(y.low), false) end
  if y.gap then draw_break(canvas, box.left, down(y.gap), true) end
end

---@param canvas Canvas
---@param all Panel[]
---@param entries Entry[] of the legend
function panels.draw(canvas, all, entries)
  local layout = lay_out_with_legend(canvas, all, entries)
  for _, panel in ipairs(all) do draw_panel(canvas, panel) end
  local last, bottom = all[layout.columns].box, layout.top + layout.span
  canvas:paragraph(layout.x_label, (layout.left + last.left + last.width) / 2, bottom + layout.under, {})
  canvas:paragraph(layout.y_label, Canvas.EDGE, (all[1].box.top + bottom) / 2, { turn = 90 })
  canvas:finish(math.max(bottom + layout.foot, layout.legend_end or 0))
end

return panels
