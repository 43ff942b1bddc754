-- An axis: where each value lies on it, and its ticks. gnuplot gets places, so all its own axes are linear.
local Canvas = require "plots.draw.canvas"
local tables = require "tables"

local axis = {}

---@class Wish what an item asks of an axis
---@field label string
---@field scale "linear"|"log"|"error"? "error" is for percentages, and logarithmic in their distance from 100
---@field names string[]? of the values 1, 2, ...
---@field marks number[]? the values that get the ticks, if there is room
---@field whole boolean? no ticks between whole numbers
---@field limits number[]? that no value can pass, however wide its interval
---@field range number[]? the report's own choice

---@class Axis: Wish
---@field low number the places of its ends
---@field high number
---@field place fun(value: number): number
---@field gap number? the place of the break between zero and the logarithms
---@field choices { at: number, label: string }[][] sets of ticks, the best first

local RAISED = { ["-"] = "⁻" }
for at, digit in ipairs { "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" } do RAISED[tostring(at - 1)] = digit end

-- As it is printed in a paper: −0.5, 20,000, 3×10⁻⁵.
local function number(value, decimals)
  local size = math.abs(value)
  local shown = decimals and ("%." .. decimals .. "f"):format(value) or ("%.8g"):format(value)
  local is_tiny = 0 < size and size < 0.001 and (decimals or 9) > 4
  if is_tiny or size >= 1e6 then
    local digits, power = ("%.6e"):format(value):match "^(.-)%.?0*e(.*)$"
    shown = (digits == "1" and "" or digits .. "×") .. "10" .. tostring(tonumber(power)):gsub(".", RAISED)
  elseif size >= 10000 then
    shown = shown:gsub("^(%-?%d+)(%d%d%d)", "%1,%2")
  end
  return (shown:gsub("^%-", "−"))
end

-- Lists of round values from low to high, the densest first.
local function round_values(low, high, whole)
  local lists, unit = {}, 10 ^ math.floor(math.log((high - low) / 12, 10))
  for _, factor in ipairs { 1, 2, 5, 10, 20, 50, 100 } do
    local step = factor * unit
    local list = { decimals = math.max(0, -math.floor(math.log(step, 10) + 1e-9)) }
    for index = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) do list[#list + 1] = index * step + 0.0 end
    if step >= 1 or not whole then lists[#lists + 1] = list end
  end
  return lists
end

-- The ticks of a logarithmic axis, the densest first: some digits in every so many decades.
local PATTERNS = { { 1, 2, 3, 5, 7 }, { 1, 2, 5 }, { 1, 3 } }
for _, decades in ipairs { 1, 2, 3, 5, 10, 50 } do PATTERNS[#PATTERNS + 1] = { 1, every = decades } end

local function round_powers(low, high)
  return high < 4 * low and round_values(low, high) or tables.map(PATTERNS, function(digits)
    local list = {}
    for power = math.floor(math.log(low, 10)), math.ceil(math.log(high, 10)) do
      for _, digit in ipairs(power % (digits.every or 1) == 0 and digits or {}) do
        local value = digit * 10 ^ power
        if low * 0.9999 <= value and value <= high * 1.0001 then list[#list + 1] = value end
      end
    end
    return list
  end)
end

local function bounds(values)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do low, high = math.min(low, value), math.max(high, value) end
  return low, high
end

-- Every value shows. Intervals may widen the axis only so far that the values still differ visibly.
local function span_of(self, values, intervals)
  local low, high = bounds(tables.map(values[1] and values or { 1 }, self.place))
  local spans = tables.map(intervals, function(interval)
    local from, to = self.place(axis.limited(self, interval[1])), self.place(axis.limited(self, interval[2]))
    return to - from < math.huge and { from, to } or nil
  end)
  table.sort(spans, function(a, b) return a[2] - a[1] < b[2] - b[1] end)
  local middling = spans[(#spans + 1) // 2] or { 0, 0 }
  local slack = 0.6 * math.max(high - low, middling[2] - middling[1])
  local lowest, highest = low - slack, high + slack
  for _, span in ipairs(spans) do
    low, high = math.min(low, math.max(span[1], lowest)), math.max(high, math.min(span[2], highest))
  end
  local is_flat = high - low <= 1e-6 * math.abs(low)
  local padding = 0.045 * (high - low)
  if is_flat then padding = self.scale == "linear" and math.max(0.5, math.abs(low) * 0.01) or 0.1 end
  return low - padding, high + padding
end

-- Both of these give a function that lists round values, once the ends are known.
local function make_linear(self)
  self.place = function(value) return value end
  return function() return round_values(self.low, self.high, self.whole) end
end

-- Zero has a place of its own, beyond a break.
local function make_logarithmic(self, values)
  local sign = self.scale == "error" and -1 or 1
  local function distance(value) return sign < 0 and 100 - value or value end
  local least, most = bounds(tables.map(values, function(value)
    return distance(value) > 0 and distance(value) or nil
  end))
  if least > most then least, most = 1, 1 end
  local jump = math.max(0.2 * math.log(most / least, 10), 0.15)
  local zero = math.log(least, 10) - jump
  local has_zero = tables.find(values, function(value) return distance(value) <= 0 end) ~= nil
  self.gap = has_zero and sign * (zero + jump / 2) or nil
  self.place = function(value)
    local logarithm = distance(value) > 0 and math.log(distance(value), 10) or -math.huge
    return sign * (has_zero and math.max(logarithm, zero) or logarithm)
  end
  return function()
    local near, far = bounds { sign * self.low, sign * self.high }
    local farthest = math.min(10 ^ far, sign < 0 and 100 or math.huge)
    return tables.map(round_powers(10 ^ (has_zero and zero + 0.7 * jump or near), farthest), function(list)
      return tables.append({ has_zero and distance(0) or nil }, tables.map(list, distance))
    end)
  end
end

local function ticks_at(self, values)
  return tables.map(values, function(value)
    local tick = { at = self.place(value), label = number(value, values.decimals) }
    return axis.limited(self, value) == value and axis.shows(self, value) and tick or nil
  end)
end

---@param wish Wish
---@param values number[] that must show
---@param intervals number[][] that should
---@return Axis
function axis.make(wish, values, intervals)
  local self = tables.merge({ scale = "linear" }, wish)
  local round = (self.scale == "linear" and make_linear or make_logarithmic)(self, tables.join(wish.range, values))
  if wish.names then
    self.low, self.high = 0.5, #wish.names + 0.5
    self.choices = { tables.map(wish.names, function(name, at) return { at = at, label = name } end) }
    return self
  elseif wish.range then
    self.low, self.high = self.place(wish.range[1]), self.place(wish.range[2])
  else
    self.low, self.high = span_of(self, values, intervals)
  end
  self.choices = tables.map(round(), function(list) return ticks_at(self, list) end)
  if wish.marks then table.insert(self.choices, 1, tables.update(ticks_at(self, wish.marks), { are_marks = true })) end
  return self
end

---@param self Axis
---@param value number
---@return boolean # whether it, or the limit that it passes, is between the ends
function axis.shows(self, value)
  local share = axis.share(self, self.place(axis.limited(self, value)))
  return -1e-9 <= share and share <= 1 + 1e-9
end

---@param wish Wish
---@param value number
---@return number # the nearest value that can be
function axis.limited(wish, value)
  return wish.limits and math.max(wish.limits[1], math.min(wish.limits[2], value)) or value
end

---@param self Axis
---@param place number
---@return number # from 0 at the low end to 1 at the high one
function axis.share(self, place)
  return (place - self.low) / (self.high - self.low)
end

local function stay_apart(self, ticks, length, size, upright)
  for at = 2, #ticks do
    local apart = math.abs(axis.share(self, ticks[at].at) - axis.share(self, ticks[at - 1].at)) * length
    local both = Canvas.measurer(size)(ticks[at].label .. ticks[at - 1].label)
    if apart < (upright and 1.2 * Canvas.line(size) or both / 2 + 0.04) then return false end
  end
  return true
end

---The best ticks whose labels stay apart, and at least two if that can be.
---@param self Axis
---@param length number in inches
---@param size number of the labels
---@param upright boolean
---@return { at: number, label: string }[]
function axis.ticks(self, length, size, upright)
  local most, sparsest = math.max(4, length / (upright and 0.24 or 0.42) + 1), nil
  for _, ticks in ipairs(self.choices) do
    if ticks[2] or ticks.are_marks and ticks[1] then
      if (ticks.are_marks or #ticks <= most) and stay_apart(self, ticks, length, size, upright) then return ticks end
      sparsest = ticks
    end
  end
  if sparsest and not self.names then return { sparsest[1], sparsest[#sparsest] } end
  return self.choices[1] or {}
end

---How the labels of ticks stand below an axis. Names are wrapped, or else slanted, and never shortened.
---@param ticks { label: string }[]
---@param room number between two ticks
---@param size number
---@return { height: number, overhang: number, draw: fun(canvas: Canvas, at: integer, x: number, top: number) }
function axis.below(ticks, room, size)
  local slanted, deepest, measure = false, 1, Canvas.measurer(size)
  local wrapped = tables.map(ticks, function(tick)
    local lines = Canvas.wrap(tick.label, room - 0.03, size)
    for word in tick.label:gmatch "[^%s/]+" do slanted = slanted or measure(word) > room - 0.03 end
    deepest = math.max(deepest, #lines)
    return lines
  end)
  if not slanted and deepest <= 3 then
    return { height = deepest * Canvas.line(size), overhang = 0, draw = function(canvas, at, x, top)
      canvas:paragraph(wrapped[at], x, top, { size = size })
    end }
  end
  local turn, overhang = room < 1.5 * Canvas.line(size) and 90 or 40, 0
  for at, tick in ipairs(ticks) do
    overhang = math.max(overhang, measure(tick.label) * math.cos(math.rad(turn)) - (at - 0.5) * room + 0.03)
  end
  local longest = Canvas.widest(tables.map(ticks, function(tick) return tick.label end), size)
  if overhang > 0.9 then turn, overhang = 90, 0 end
  return { height = longest * math.sin(math.rad(turn)) + 0.09, overhang = overhang, draw = function(canvas, at, x, top)
    canvas:text(ticks[at].label, x, top + 0.03, { size = size, align = "right", turn = turn })
  end }
end

---@param name "x"|"y"
---@param self { low: number, high: number }
---@param ticks { at: number }[]
---@return string # for gnuplot
function axis.commands(name, self, ticks)
  local places = table.concat(tables.map(ticks, function(tick) return ('"" %.10g'):format(tick.at) end), ", ")
  local marks = ticks[1] and ("set %stics (%s)"):format(name, places) or ("unset %stics"):format(name)
  return ("set %srange [%.10g:%.10g]; %s"):format(name, self.low, self.high, marks)
end

return axis
