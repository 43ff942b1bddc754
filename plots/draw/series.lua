-- The series of one panel, as gnuplot's plots.
local axis = require "plots.draw.axis"
local tables = require "tables"

local series = {}

---@class Point
---@field x number
---@field y number
---@field low number?
---@field high number?
---@field x_low number?
---@field x_high number?
---@field x_name string? the value, where `x` is only its place
---@field y_name string? likewise
---@field ringed boolean?
---@field arm string?
---@field seed integer? if it is one run
---@field count integer? of seeds

---@class Series: Point[]
---@field name string
---@field form "curve"|"joined"|"points"|"dots"|"cloud"|"level"|"upright" "points" make way for each other, and the
---last two have one point, with no x or no y
---@field grey boolean? for what was not trained here
---@field style integer?

---The forms whose intervals are bands. The others have bars.
series.BANDED = { curve = true, level = true }

---The forms whose points are joined by a line.
series.JOINED = { curve = true, joined = true }

local SIDE_BY_SIDE = { joined = true, points = true }
local MARKS_ON_A_CURVE, DODGE, INK_STEP, PEN_UP = 8, 0.045, 0.04, {}

-- Each point's sideways shift, so that bars and seeds which share an x do not cover each other.
local function shifts_of(panel)
  local x, shifts, crowding = panel.x, {}, {}
  for _, each in ipairs(panel) do
    tables.append(crowding, tables.filter(SIDE_BY_SIDE[each.form] and each or {}, function(point)
      return not point.x_low and (point.low or x.names or each.form == "points")
    end))
  end
  local groups = tables.group(crowding, function(point) return x.place(point.x) end)
  table.sort(groups, function(a, b) return a.key < b.key end)
  local share = groups[2] and 0.07 or 0.7
  local room = x.names and 0.55 or share * (x.high - x.low)
  for at = 2, #groups do room = math.min(room, 0.55 * (groups[at].key - groups[at - 1].key)) end
  for _, group in ipairs(groups) do
    local step = math.min((x.names and 2 or 1) * DODGE * (x.high - x.low) / panel.box.width, room / #group)
    for at, point in ipairs(group) do shifts[point] = (at - (#group + 1) / 2) * step end
  end
  return shifts
end

-- An interval is drawn only as far as the axis goes.
local function end_of(along, value)
  return math.max(along.low, math.min(along.high, along.place(axis.limited(along, value))))
end

-- A few points of a curve get marks, and not the same ones as on the next curve.
local function has_mark(each, at)
  local stride = each.form == "curve" and math.ceil(#each / MARKS_ON_A_CURVE) or 1
  return each.form ~= "level" and (#each - at + (each.style - 1) * (stride // 3)) % stride == 0
end

-- One series as rows of places: its path, its marks, its bars and its band.
local function strokes_of(each, panel, shifts)
  local x, y, path, marks, bars, band, rings = panel.x, panel.y, {}, {}, {}, {}, {}
  local points = each.form == "level" and { each[1], each[1] } or each
  if each.form == "upright" then
    points, path = {}, { { x.place(each[1].x), y.low }, { x.place(each[1].x), y.high } }
  end
  for at, point in ipairs(points) do
    local edge = at == 1 and x.low or x.high
    local across = point.x and x.place(point.x) + (shifts[point] or 0) or edge
    local up = y.place(point.y)
    path[at], marks[#marks + 1] = { across, up }, has_mark(each, at) and { across, up } or nil
    if point.ringed then rings[#rings + 1] = { across, up } end
    if point.low and x.low <= across and across <= x.high then
      local low, high = end_of(y, point.low), end_of(y, point.high)
      if series.BANDED[each.form] then
        band[#band + 1] = { across, low, high }
      else
        tables.append(bars, { { across, low }, { across, high }, PEN_UP })
      end
    end
    if point.x_low then
      tables.append(bars, { { end_of(x, point.x_low), up }, { end_of(x, point.x_high), up }, PEN_UP })
    end
  end
  local has_line = series.JOINED[each.form] or each.form == "level" or each.form == "upright"
  if not (has_line and path[2]) then path = {} end
  return { path = path, marks = marks, bars = bars, band = band[2] and band or {}, rings = rings }
end

local function all_strokes(panel)
  local shifts = shifts_of(panel)
  return tables.map(panel, function(each) return strokes_of(each, panel, shifts) end)
end

---The plots of a panel: bands at the back, then bars, lines and marks.
---@param canvas Canvas
---@param panel Panel
---@return string[]
function series.plots(canvas, panel)
  local strokes, plots = all_strokes(panel), {}
  local opacity = #tables.filter(strokes, function(each) return each.band[1] end) > 3 and "0.08" or "0.14"
  for _, layer in ipairs {
    { "band", "using 1:2:3 with filledcurves linestyle %d fillstyle transparent solid " .. opacity .. " noborder" },
    { "bars", "with lines linestyle 100 + %d" },
    { "path", "with lines linestyle %d" },
    { "marks", "with points linestyle %d" },
    { "rings", "with points linestyle 100 + %d pointtype 6 pointsize mark_size(0.95)" },
  } do
    for at, each in ipairs(panel) do
      local rows, style = strokes[at][layer[1]], layer[2]:format(each.style)
      if each.form == "cloud" then style = style .. " pointsize mark_size(0.2)" end
      plots[#plots + 1] = rows[1] and canvas:block(rows) .. " " .. style
    end
  end
  return plots
end

local function add_stroke(inked, from, to)
  local across, down = to[1] - from[1], to[2] - from[2]
  local steps = math.min(300, math.ceil((math.abs(across) + math.abs(down)) / INK_STEP))
  for step = 1, steps do inked[#inked + 1] = { from[1] + across * step / steps, from[2] + down * step / steps } end
end

---Places on the canvas that a panel's lines, bars and marks pass through.
---@param panel Panel
---@return number[][]
function series.inked(panel)
  local inked, box = {}, panel.box
  local function on_canvas(row, column)
    local across, up = axis.share(panel.x, row[1]), axis.share(panel.y, row[column])
    return { box.left + across * box.width, box.top + (1 - up) * box.height }
  end
  for _, strokes in ipairs(all_strokes(panel)) do
    for _, row in ipairs(strokes.marks) do inked[#inked + 1] = on_canvas(row, 2) end
    for _, rows in ipairs { strokes.path, strokes.bars, strokes.band } do
      for at = 2, #rows do
        for column = 2, math.min(#rows[at - 1], #rows[at]) do
          add_stroke(inked, on_canvas(rows[at - 1], column), on_canvas(rows[at], column))
        end
      end
    end
  end
  return inked
end

return series
