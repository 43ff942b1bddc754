-- A figure's legend. Long names are wrapped, never shortened.
local Canvas = require "plots.draw.canvas"
local tables = require "tables"

local legend = {}

---@class Entry
---@field name string
---@field style integer a line style of plots/style.gp
---@field line boolean
---@field mark boolean

---@class Legend
---@field width number
---@field height number
---@field columns { width: number, [integer]: { entry: Entry, lines: string[] } }[]

legend.CORNERS = { "bottom right", "top right", "top left", "bottom left", "center right", "center left" }

local SAMPLE, SPACE, BETWEEN, INSET = 0.25, 0.05, 0.12, 0.05

local function sample_of(entries)
  return tables.find(entries, function(entry) return entry.line end) and SAMPLE or 0.08
end

local function arranged(entries, count, width, size)
  local arrangement, rows = { columns = {}, width = -BETWEEN, height = 0 }, math.ceil(#entries / count)
  local sample = sample_of(entries)
  for first = 1, #entries, rows do
    local column, lines = { width = 0 }, 0
    for at = first, math.min(#entries, first + rows - 1) do
      local wrapped = Canvas.wrap(entries[at].name, width - sample - SPACE, size)
      column[#column + 1], lines = { entry = entries[at], lines = wrapped }, lines + #wrapped
      column.width = math.max(column.width, sample + SPACE + Canvas.widest(wrapped, size))
    end
    table.insert(arrangement.columns, column)
    arrangement.width = arrangement.width + BETWEEN + column.width
    arrangement.height = math.max(arrangement.height, lines * Canvas.line(size))
  end
  return tables.update(arrangement, { sample = sample })
end

---In as many columns as fit the width, but no more than `most`.
---@param entries Entry[]
---@param width number
---@param size number
---@param most integer?
---@return Legend
function legend.arrange(entries, width, size, most)
  for count = math.min(#entries, most or #entries), 2, -1 do
    local arrangement = arranged(entries, count, width, size)
    if arrangement.width <= width then return arrangement end
  end
  return arranged(entries, 1, width, size)
end

---@param arrangement Legend
---@param box Box of a panel
---@param corner string
---@return Box
function legend.within(arrangement, box, corner)
  local down, across = corner:match "^(%a+) (%a+)$"
  local free = box.height - arrangement.height - 2 * INSET
  return {
    left = box.left + (across == "left" and INSET + 0.02 or box.width - arrangement.width - INSET),
    top = box.top + INSET + ({ top = 0, center = free / 2, bottom = free })[down],
    width = arrangement.width, height = arrangement.height,
  }
end

---A place in the panel where it covers nothing, if there is one.
---@param entries Entry[]
---@param box Box
---@param size number
---@param inked number[][] places on the canvas
---@return Legend?, Box?
function legend.free_place(entries, box, size, inked)
  for columns = 1, math.min(#entries, 3) do
    local arrangement = arranged(entries, columns, math.huge, size)
    local fits = arrangement.width + 3 * INSET < box.width and arrangement.height < 0.7 * box.height
    for _, corner in ipairs(fits and legend.CORNERS or {}) do
      local place = legend.within(arrangement, box, corner)
      local covered = tables.filter(inked, function(point)
        return math.abs(point[1] - place.left - place.width / 2) < place.width / 2 + 0.04
          and math.abs(point[2] - place.top - place.height / 2) < place.height / 2 + 0.04
      end)
      if not covered[1] then return arrangement, place end
    end
  end
end

---@param canvas Canvas
---@param arrangement Legend
---@param left number
---@param top number
function legend.draw(canvas, arrangement, left, top)
  local line = Canvas.line(canvas.small)
  for _, column in ipairs(arrangement.columns) do
    local y = top
    for _, cell in ipairs(column) do
      local entry, middle = cell.entry, y + line / 2
      if entry.line then canvas:stroke({ left, middle }, { left + SAMPLE, middle }, "linestyle " .. entry.style) end
      if entry.mark then
        canvas:add(("set label '' at screen X(%.3f), Y(%.3f) front point linestyle %d"):format(
          left + arrangement.sample / 2, middle, entry.style))
      end
      canvas:paragraph(cell.lines, left + arrangement.sample + SPACE, y, { size = canvas.small, align = "left" })
      y = y + #cell.lines * line
    end
    left = left + column.width + BETWEEN
  end
end

return legend
