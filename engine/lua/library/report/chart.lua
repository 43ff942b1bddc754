-- Lays out a figure: its size, its ranges, and room for its key and notes. Sizes are in inches.
local check = require "check"
local metrics = require "report.metrics"
local notes = require "report.notes"
local results = require "report.results"
local tables = require "tables"
local text = require "text"

local chart = {}

chart.CHARACTER, chart.LINE = 0.078, 0.19
local NOTE_CHARACTER, NOTE_LINE = 0.058, 0.135
local PLOT_WIDTH, PLOT_HEIGHT = 4.4, 3.0
local MOST_SERIES, LONGEST_LABEL = 16, 60
local LIMITS = { accuracy = { 0, 100 }, dead = { 0, 100 }, angle = { 0, 180 } }
local INTERVAL_AS = { curves = "a band is", points = "a bar is" }

---@param label string
---@return string
function chart.shorten(label)
  if text.width(label) <= LONGEST_LABEL then return label end
  local half = LONGEST_LABEL // 2
  return label:sub(1, utf8.offset(label, half) - 1) .. "…" .. label:sub(utf8.offset(label, -half))
end

---@param labels string[]
---@return number # the width of the longest
function chart.room_for(labels)
  local widest = 0
  for _, label in ipairs(labels) do widest = math.max(widest, text.width(label)) end
  return widest * chart.CHARACTER
end

---The variables that plots/style.gp needs, for a plot area with these margins around it.
---@param box { width: number, height: number, left: number, right: number, top: number?, bottom: number }
---@param title string?
---@param remarks string[]
---@return table<string, any>
function chart.frame(box, title, remarks)
  local width = box.left + box.width + box.right
  local lines = {}
  for _, remark in ipairs(remarks) do tables.append(lines, text.wrap(remark, (width - 0.2) // NOTE_CHARACTER)) end
  local heading = text.wrap(title or "", (width - 0.2) // (1.1 * chart.CHARACTER))
  local bottom = box.bottom + #lines * NOTE_LINE + 0.08
  local height = bottom + box.height + (box.top or 0) + 0.15 + #heading * 0.22
  return {
    Width = width, Height = height, Left = box.left, Right = box.left + box.width, Bottom = bottom,
    Top = bottom + box.height, Title = heading, TitleLines = #heading,
    Foot = bottom - box.bottom, Notes = lines, NoteLines = #lines, NoteLine = NOTE_LINE,
  }
end

---@class Series: { x: number, y: number, low: number?, high: number?, x_low: number?, x_high: number? }[]
---@field name string

---@class Axis
---@field label string
---@field log boolean?
---@field ticks { at: number, label: string }[]?
---@field limits number[]? that no value can pass, however wide its interval
---@field range number[]? the report's own choice
---@field padding number? beyond the first and last value

---@class Chart
---@field kind "curves"|"points"|"scatter"
---@field title string?
---@field x Axis
---@field y Axis
---@field series Series[]
---@field references { name: string, x: number?, y: number? }[]? upright or level lines
---@field joined boolean? lines between the points
---@field arms Measured[]
---@field notes string[]?

local function range_of(axis, values)
  if axis.range then return axis.range[1], axis.range[2] end
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do low, high = math.min(low, value), math.max(high, value) end
  if axis.log then
    local factor = math.max((high / low) ^ 0.05, 1.1)
    return low / factor, high * factor
  end
  local padding = axis.padding or (high > low and (high - low) * 0.05 or math.max(0.5, math.abs(low) * 0.01))
  return low - padding, high + padding
end

-- An interval is drawn only as far as the axis can go.
local function interval_on(axis, value, low, high)
  local limits = axis.limits or { -math.huge, math.huge }
  low, high = math.max(low or value, limits[1]), math.min(high or value, limits[2])
  return axis.log and math.max(low, value / 100) or low, high
end

-- About how many characters the longest number on the axis has.
local function digits_on(axis, low, high)
  local step = axis.log and low or (high - low) / 8
  local decimals = math.min(5, math.max(0, -math.floor(math.log(step, 10))))
  return math.min(9, #("%.0f"):format(math.max(high, -low)) + (decimals > 0 and decimals + 1 or 0) + 1)
end

local function rows_of(content)
  local rows, xs, ys = {}, {}, {}
  for number, series in ipairs(content.series) do
    for _, point in ipairs(series) do
      local row = { series = number, x = point.x, y = point.y }
      row.y_low, row.y_high = interval_on(content.y, point.y, point.low, point.high)
      row.x_low, row.x_high = interval_on(content.x, point.x, point.x_low, point.x_high)
      rows[#rows + 1] = row
      tables.append(xs, { row.x, row.x_low, row.x_high })
      tables.append(ys, { row.y, row.y_low, row.y_high })
    end
  end
  for _, line in ipairs(content.references) do xs[#xs + 1], ys[#ys + 1] = line.x, line.y end
  return rows, xs, ys
end

-- Such a series is in the key but not in the plot, and would look as if it had been dropped.
local function note_on_hidden(all_series, low, high)
  local hidden = tables.map(all_series, function(series)
    local visible = tables.filter(series, function(point) return low <= point.y and point.y <= high end)
    return not visible[1] and series.name or nil
  end)
  return hidden[1] and ("Wholly outside the range shown: %s."):format(table.concat(hidden, "; "))
end

local function draw(page, name, content)
  local remarks = INTERVAL_AS[content.kind] and notes.on_intervals(content.arms, INTERVAL_AS[content.kind]) or {}
  if #content.series > MOST_SERIES then
    remarks[#remarks + 1] = ("Only the first %d of %d series are drawn."):format(MOST_SERIES, #content.series)
    content.series = table.move(content.series, 1, MOST_SERIES, 1, {})
  end
  local rows, xs, ys = rows_of(content)
  local names = tables.map(content.series, function(series) return chart.shorten(series.name) end)
  local x_low, x_high = range_of(content.x, xs)
  local y_low, y_high = range_of(content.y, ys)
  remarks[#remarks + 1] = note_on_hidden(content.series, y_low, y_high)
  for _, line in ipairs(content.references) do
    names[#names + 1] = line.name
    rows[#rows + 1] = { series = #names, x = line.x or x_low, y = line.y or y_low }
    rows[#rows + 1] = { series = #names, x = line.x or x_high, y = line.y or y_high }
  end
  local rows_up_to = {}
  for at, row in ipairs(rows) do rows_up_to[row.series] = at end
  local ticks = content.x.ticks or {}
  local tick_labels = tables.map(ticks, function(tick) return chart.shorten(tick.label) end)
  local tick_room, key_room = chart.room_for(tick_labels), chart.room_for(names)
  local slanted = (tick_room + 0.05) * #ticks > PLOT_WIDTH
  local box = {
    width = PLOT_WIDTH, height = math.max(PLOT_HEIGHT, #names * chart.LINE),
    left = math.max(0.55 + digits_on(content.y, y_low, y_high) * 0.09, slanted and 0.75 * tick_room - 0.1 or 0),
    right = key_room > 0 and key_room + 0.95 or 0.25, bottom = 0.62 + (slanted and 0.6 * tick_room or 0),
  }
  remarks = tables.append(tables.append(remarks, content.notes or {}), notes.on(page.study, content.arms))
  page:figure(name, {
    kind = content.kind,
    columns = { "series", "x", "y", "y_low", "y_high", "x_low", "x_high" },
    rows = rows,
    variables = tables.merge(chart.frame(box, content.title, remarks), {
      Names = names, Series = #content.series, RowsUpTo = rows_up_to, Joined = content.joined == true,
      XLabel = content.x.label, XLow = x_low, XHigh = x_high, XLog = content.x.log == true,
      YLabel = content.y.label, YLow = y_low, YHigh = y_high, YLog = content.y.log == true,
      Ticks = #ticks, TickAt = tables.map(ticks, function(tick) return tick.at end), Slanted = slanted,
      TickLabels = tables.map(tick_labels, function(label) return (label:gsub("%%", "%%%%")) end),
    }),
  })
end

---Draws series of points. With no point at all there is no figure.
---@param page Page
---@param name string
---@param content Chart
function chart.draw(page, name, content)
  content.series = tables.filter(content.series, function(series) return series[1] end)
  content.references = content.references or {}
  for _, series in ipairs(content.series) do
    for _, point in ipairs(series) do
      -- gnuplot would drop such a point without a word.
      content.x.log, content.y.log = content.x.log and point.x > 0, content.y.log and point.y > 0
    end
  end
  if content.series[1] then draw(page, name, content) end
end

---@param measure Measure
---@param with_layer boolean
---@param item Item? with its wishes for the y axis
---@return Axis
function chart.axis_of(measure, with_layer, item)
  return {
    label = metrics.label(measure, with_layer), limits = LIMITS[measure.metric], log = item and item.log_y,
    range = item and item.y_range,
  }
end

---@param item Item
function chart.check_range(item)
  local low, high = table.unpack(item.y_range or { 1, 2 })
  if type(low) ~= "number" or type(high) ~= "number" or low >= high or (item.log_y and low <= 0) then
    check.bad_input "write y_range = { low, high }"
  end
end

---Reference lines at what an all-black image scores, if the measure has such a floor.
---@param arms Measured[]
---@param measure Measure
---@param axis "x"|"y"
---@return table[]
function chart.floors(arms, measure, axis)
  local floors = tables.unique(tables.map(arms, function(arm)
    local floor = results.estimate(arm, metrics.floor(measure)).mean
    return floor and tonumber(("%.2f"):format(floor))
  end))
  return tables.map(floors, function(floor) return { name = ("all black: %.2f"):format(floor), [axis] = floor } end)
end

---@param x number
---@param estimate Estimate
---@return table?
function chart.point(x, estimate)
  return estimate.mean and { x = x, y = estimate.mean, low = estimate.low, high = estimate.high }
end

return chart
