-- A figure of coloured cells, with their numbers where those fit and a bar of the colours otherwise.
local axis = require "plots.draw.axis"
local Canvas = require "plots.draw.canvas"
local colours = require "plots.draw.colours"
local tables = require "tables"

local cells = {}

---@class Grid
---@field across string[] the names of the columns
---@field down string[] of the rows, from the top
---@field x_label string
---@field y_label string
---@field value_label string
---@field cells { column: integer, row: integer, value: number, shown: string }[]
---@field low number
---@field high number
---@field scale Scale
---@field square boolean?

local SPACE, BAR, BAR_STEPS = 0.05, 0.1, 64
local BOXES = " using 1:2:(0.5):(0.5):3 with boxxyerror linecolor palette linewidth 0.3 fillstyle solid border"

-- As many of the names as have room, as ticks.
local function thinned(names, length, least)
  local stride = math.ceil(least * #names / length)
  return tables.map(names, function(name, at)
    return (at - 1) % stride == 0 and { at = at, label = name } or nil
  end), stride
end

local function draw_bar(canvas, grid, box, ticks)
  local steps = {}
  for step = 1, BAR_STEPS do steps[step] = { 1, step, grid.low + (grid.high - grid.low) * (step - 0.5) / BAR_STEPS } end
  canvas:panel(box, { ("set xrange [0.5:1.5]; set yrange [0.5:%g]"):format(BAR_STEPS + 0.5) },
    { canvas:block(steps) .. BOXES })
  for _, tick in ipairs(ticks) do
    local y = box.top + box.height * (grid.high - tick.at) / (grid.high - grid.low)
    canvas:stroke({ box.left + BAR, y }, { box.left + BAR + 0.03, y }, "linecolor rgb 'black' linewidth 0.6")
    canvas:text(tick.label, box.left + BAR + SPACE, y, { size = canvas.small, align = "left" })
  end
end

local function lay_out(canvas, grid, with_bar)
  local line, small = Canvas.line(canvas.size), canvas.small
  local scale = axis.make({ range = { grid.low, grid.high } }, {}, {})
  local layout = { box = { height = 1.5 }, y_label = { "" }, bar_label = { "" } }
  local box = layout.box
  layout.rows = tables.map(grid.down, function(name) return Canvas.wrap(name, 0.35 * canvas.width, small) end)
  local names, deepest = 0, 1
  for _, lines in ipairs(layout.rows) do
    names, deepest = math.max(names, Canvas.widest(lines, small)), math.max(deepest, #lines)
  end
  layout.heading = with_bar and {} or Canvas.wrap(grid.value_label, canvas.width - names - 0.3, canvas.size)
  box.top = canvas.top + #layout.heading * line + 0.04
  for _ = 1, 3 do -- labels and margins depend on each other
    layout.bar_ticks = axis.ticks(scale, box.height, small, true)
    local numbers = Canvas.widest(tables.map(layout.bar_ticks, function(tick) return tick.label end), small)
    local right = Canvas.EDGE + (with_bar and 3 * SPACE + 0.03 + BAR + numbers + #layout.bar_label * line or 0.02)
    box.left = math.max(Canvas.EDGE + #layout.y_label * line + 2 * SPACE + names,
      layout.below and layout.below.overhang or 0)
    box.width = math.max(0.3, canvas.width - box.left - right)
    local stride
    layout.columns, stride = thinned(grid.across, box.width, Canvas.line(small))
    layout.below = axis.below(layout.columns, stride * box.width / #grid.across, small)
    layout.x_label = Canvas.wrap(grid.x_label, canvas.width - box.left, canvas.size)
    layout.foot = 0.04 + layout.below.height + #layout.x_label * line
      + canvas:room_for_mark(Canvas.widest(layout.x_label, canvas.size))
    local needed = math.max(1.2, math.min(0.26 * #grid.down, 5), math.min(deepest * line * #grid.down, 8))
    box.height = grid.square and box.width or needed
    if canvas.height then box.height = math.max(0.5, canvas.height - box.top - layout.foot - canvas.foot) end
    layout.y_label = Canvas.wrap(grid.y_label, box.height + 0.1, canvas.size)
    layout.bar_label = Canvas.wrap(grid.value_label, box.height + 0.1, canvas.size)
  end
  layout.row_ticks = thinned(grid.down, box.height, 0.85 * Canvas.line(small))
  return layout
end

---@param canvas Canvas
---@param grid Grid
function cells.draw(canvas, grid)
  local item = canvas.item
  local scale = item.colours and item.colours[1] and colours.scale(item.colours)
  grid = tables.merge(grid, { x_label = item.x_label, y_label = item.y_label, scale = scale })
  local layout, small = lay_out(canvas, grid, false), { size = canvas.small }
  local longest = Canvas.widest(tables.map(grid.cells, function(cell) return cell.shown end), canvas.small)
  local numbered = longest + 0.015 <= layout.box.width / #grid.across
    and Canvas.line(canvas.small) <= layout.box.height / #grid.down
  if not numbered then layout = lay_out(canvas, grid, true) end
  local box = layout.box
  local function x_of(column) return box.left + (column - 0.5) * box.width / #grid.across end
  local function y_of(row) return box.top + (row - 0.5) * box.height / #grid.down end
  local rows = tables.map(grid.cells, function(cell) return { cell.column, cell.row, cell.value } end)
  canvas:panel(box, {
    ("set border 15 front linewidth 0.6; unset tics; set palette %s"):format(grid.scale.palette),
    ("set xrange [0.5:%g]; set yrange [%g:0.5]; set cbrange [%.7g:%.7g]"):format(#grid.across + 0.5, #grid.down + 0.5,
      grid.low, grid.high),
  }, { canvas:block(rows) .. BOXES })
  for _, cell in ipairs(numbered and grid.cells or {}) do
    local is_dark = grid.scale.is_dark((cell.value - grid.low) / (grid.high - grid.low))
    canvas:text(cell.shown, x_of(cell.column), y_of(cell.row),
      tables.merge(small, { colour = is_dark and "white" or nil }))
  end
  for at, tick in ipairs(layout.columns) do
    layout.below.draw(canvas, at, x_of(tick.at), box.top + box.height + 0.03)
  end
  for _, tick in ipairs(layout.row_ticks) do
    local lines = layout.rows[tick.at]
    canvas:paragraph(lines, box.left - SPACE, y_of(tick.at) - #lines * Canvas.line(canvas.small) / 2,
      tables.merge(small, { align = "right" }))
  end
  canvas:paragraph(layout.heading, box.left + box.width / 2, canvas.top, {})
  canvas:paragraph(layout.x_label, box.left + box.width / 2, box.top + box.height + 0.04 + layout.below.height, {})
  canvas:paragraph(layout.y_label, Canvas.EDGE, box.top + box.height / 2, { turn = 90 })
  if not numbered then
    draw_bar(canvas, grid, tables.merge(box, { left = box.left + box.width + SPACE + 0.03, width = BAR }),
      layout.bar_ticks)
    local left = canvas.width - Canvas.EDGE - #layout.bar_label * Canvas.line(canvas.size)
    canvas:paragraph(layout.bar_label, left, box.top + box.height / 2, { turn = 90 })
  end
  canvas:finish(box.top + box.height + layout.foot)
end

return cells
