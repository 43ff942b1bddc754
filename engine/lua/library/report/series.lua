-- The series of one panel, as gnuplot's plots.
local axis = require "report.axis"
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
---@field arm string?
---@field seed integer? if it is one run
---@field count integer? of seeds

---@class Series: Point[]
---@field name string
---@field form "curve"|"joined"|"points"|"cloud"|"level"|"upright" the last two have one point, with no x or no y
---@field grey boolean? for what was not trained here
---@field style integer?

local MARKS_ON_A_CURVE, DODGE, WIDEST_DODGE, INK_STEP = 8, 0.045, 0.55, 0.04

local function end_of(along, value)
  return math.max(along.low, math.min(along.high, along.place(axis.limited(along, value))))
end

-- Each point's sideways shift, so that bars and seeds which share an x stand side by side.
local function shifts_of(all, x, box)
  local shifts, slots, places = {}, {}, {}
  for _, each in ipairs(all) do
    for _, point in ipairs((each.form == "joined" or each.form == "points") and each or {}) do
      if not point.x_low and (point.low or x.names or point.seed and each.form == "points") then
        slots[#slots + 1] = point
      end
    end
  end
  local groups = tables.group(slots, function(point) return x.place(point.x) end)
  for at, group in ipairs(groups) do places[at] = group.key end
  table.sort(places)
  local nearest = x.high - x.low
  for at = 2, #places do nearest = math.min(nearest, places[at] - places[at - 1]) end
  for _, group in ipairs(groups) do
    local widest = math.min(WIDEST_DODGE * nearest, x.names and math.huge or 0.07 * (x.high - x.low))
    local step = math.min((x.names and 2 or 1) * DODGE * (x.high - x.low) / box.width, widest / #group)
    for at, point in ipairs(group) do shifts[point] = (at - (#group + 1) / 2) * step end
  end
  return shifts
end

-- One series as rows of places: its path, its marks, its bars and its band.
local function strokes_of(each, x, y, shifts)
  local path, marks, bars, band = {}, {}, {}, {}
  local points = each
  if each.form == "upright" then
    return {
      path = { { x.place(each[1].x), y.low }, { x.place(each[1].x), y.high } }, marks = {}, bars = {}, band = {},
    }
  elseif each.form == "level" then
    points = { tables.merge(each[1], { place = x.low }), tables.merge(each[1], { place = x.high }) }
  end
  local stride = each.form == "curve" and math.ceil(#points / MARKS_ON_A_CURVE) or 1
  for at, point in ipairs(points) do
    local across, up = point.place or x.place(point.x) + (shifts[point] or 0), y.place(point.y)
    path[at] = { across, up }
    if each.form ~= "level" and (#points - at + (each.style - 1) * (stride // 3)) % stride == 0 then
      marks[#marks + 1] = path[at]
    end
    if point.low and (each.form == "level" or each.form == "curve") then
      if x.low <= across and across <= x.high then
        band[#band + 1] = { across, end_of(y, point.low), end_of(y, point.high) }
      end
    elseif point.low then
      tables.append(bars, { { across, end_of(y, point.low) }, { across, end_of(y, point.high) }, {} })
    end
    if point.x_low then tables.append(bars, { { end_of(x, point.x_low), up }, { end_of(x, point.x_high), up }, {} }) end
  end
  local is_joined = each.form ~= "points" and each.form ~= "cloud" and #path > 1
  return { path = is_joined and path or {}, marks = marks, bars = bars, band = band }
end

---The plots of a panel: bands at the back, then bars, lines and marks.
---@param canvas Canvas
---@param all Series[]
---@param x Axis
---@param y Axis
---@param box Box
---@return string[]
function series.plots(canvas, all, x, y, box)
  local shifts, plots = shifts_of(all, x, box), {}
  local strokes = tables.map(all, function(each) return strokes_of(each, x, y, shifts) end)
  local opacity = #tables.filter(strokes, function(each) return each.band[1] end) > 3 and "0.08" or "0.14"
  for _, layer in ipairs {
    { "band", "using 1:2:3 with filledcurves linestyle %d fillstyle transparent solid " .. opacity .. " noborder" },
    { "bars", "with lines linestyle 100 + %d" }, { "path", "with lines linestyle %d" },
    { "marks", "with points linestyle %d" },
  } do
    for at, each in ipairs(all) do
      local rows = strokes[at][layer[1]]
      plots[#plots + 1] = rows[1] and canvas:block(rows) .. " " .. layer[2]:format(each.style)
        .. (each.form == "cloud" and " pointsize 0.2" or "") or nil
    end
  end
  return plots
end

---Places on the canvas that the lines, bars and marks of a panel pass through.
---@param all Series[]
---@param x Axis
---@param y Axis
---@param box Box
---@return number[][]
function series.inked(all, x, y, box)
  local inked, shifts = {}, shifts_of(all, x, box)
  local function on_canvas(row)
    return row[1] and {
      box.left + axis.share(x, row[1]) * box.width, box.top + (1 - axis.share(y, row[2])) * box.height,
    }
  end
  for _, each in ipairs(all) do
    local strokes = strokes_of(each, x, y, shifts)
    tables.append(inked, tables.map(strokes.marks, on_canvas))
    for _, rows in ipairs { strokes.path, strokes.bars } do
      for at = 2, #rows do
        local from, to = on_canvas(rows[at - 1]), on_canvas(rows[at])
        local steps = from and to
          and math.min(300, math.ceil((math.abs(to[1] - from[1]) + math.abs(to[2] - from[2])) / INK_STEP)) or 0
        for step = 1, steps do
          inked[#inked + 1] = { from[1] + (to[1] - from[1]) * step / steps, from[2] + (to[2] - from[2]) * step / steps }
        end
      end
    end
  end
  return inked
end

return series
