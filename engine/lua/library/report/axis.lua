-- An axis: where each value lies on it, and its ticks. gnuplot gets places, so all its own axes are linear.
local Canvas = require "report.canvas"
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
  if size ~= 0 and (size < 0.001 and (decimals or 9) > 4 or size >= 1e6) then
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

local function round_powers(low, high)
  local lists = {}
  for _, pattern in ipairs { { 1, { 1, 2, 3, 5, 7 } }, { 1, { 1, 2, 5 } }, { 1, { 1, 3 } }, { 1 }, { 2 }, { 3 }, { 5 },
    { 10 }, { 50 } } do
    local list = {}
    for power = math.floor(math.log(low, 10)), math.ceil(math.log(high, 10)) do
      for _, digit in ipairs(power % pattern[1] == 0 and (pattern[2] or { 1 }) or {}) do
        local value = digit * 10 ^ power
        if low * 0.9999 <= value and value <= high * 1.0001 then list[#list + 1] = value end
      end
    end
    lists[#lists + 1] = list
  end
  return high < 4 * low and round_values(low, high) or lists
end

local function bounds(values)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do low, high = math.min(low, value), math.max(high, value) end
  return low, high
end

-- Every value shows. Intervals may widen the axis only so far that the values still differ visibly.
local function span_of(places, intervals, limits)
  local low, high = bounds(places)
  local widths = tables.map(intervals, function(interval) return interval[2] - interval[1] end)
  table.sort(widths)
  local slack = math.max(0.55 * (high - low), 0.6 * (widths[(#widths + 1) // 2] or 0))
  local lowest, highest = low - slack, high + slack
  for _, interval in ipairs(intervals) do
    low, high = math.min(low, math.max(interval[1], lowest)), math.max(high, math.min(interval[2], highest))
  end
  local padding = high - low > 1e-9 * math.abs(low) and 0.045 * (high - low)
    or math.max(limits or 0.5, math.abs(low) * 0.01)
  return low - padding, high + padding
end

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
  local has_zero = tables.filter(values, function(value) return distance(value) <= 0 end)[1] ~= nil
  self.gap = has_zero and sign * (zero + jump / 2) or nil
  self.place = function(value)
    local logarithm = distance(value) > 0 and math.log(distance(value), 10) or has_zero and zero or -400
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

---@param wish Wish
---@param values number[] that must show
---@param intervals number[][] that should
---@return Axis
function axis.make(wish, values, intervals)
  local self = tables.merge(wish)
  local is_linear = (wish.scale or "linear") == "linear"
  local lists = (is_linear and make_linear or make_logarithmic)(self, tables.append(tables.merge(wish.range), values))
  local places = tables.map(values, self.place)
  if wish.names then
    self.low, self.high = 0.5, #wish.names + 0.5
    self.choices = { tables.map(wish.names, function(name, at) return { at = at, label = name } end) }
    return self
  elseif wish.range then
    self.low, self.high = self.place(wish.range[1]), self.place(wish.range[2])
  else
    self.low, self.high = span_of(places, tables.map(intervals, function(interval)
      local low, high = axis.limited(wish, interval[1]), axis.limited(wish, interval[2])
      return math.abs(self.place(low)) < 400 and math.abs(self.place(high)) < 400
        and { self.place(low), self.place(high) }
        or is_linear and { low, high } or nil
    end), not is_linear and 0.1 or nil)
  end
  self.choices = tables.map(tables.append({ wish.marks }, lists()), function(list)
    return tables.update(tables.map(list, function(value)
      local at, allowed = self.place(value), axis.limited(wish, value) == value
      return allowed and self.low - 1e-9 <= at and at <= self.high + 1e-9
        and { at = at, label = number(value, list.decimals) } or nil
    end), { are_marks = list == wish.marks })
  end)
  return self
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

---The best ticks whose labels stay apart.
---@param self Axis
---@param length number in inches
---@param size number of the labels
---@param upright boolean
---@return { at: number, label: string }[]
function axis.ticks(self, length, size, upright)
  local measure, chosen = Canvas.measurer(size), self.choices[1]
  for _, ticks in ipairs(self.choices) do
    local fits = ticks.are_marks or #ticks <= math.max(4, length / (upright and 0.24 or 0.42) + 1)
    for at = 2, #ticks do
      local apart = math.abs(axis.share(self, ticks[at].at) - axis.share(self, ticks[at - 1].at)) * length
      fits = fits and apart >= (upright and 1.2 * Canvas.line(size)
        or (measure(ticks[at].label) + measure(ticks[at - 1].label)) / 2 + 0.04)
    end
    if #ticks >= 2 or ticks.are_marks or #chosen < #ticks then chosen = ticks end
    if fits and chosen == ticks and ticks[1] then break end
  end
  return chosen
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
  local places = tables.map(ticks, function(tick) return ('"" %.7g'):format(tick.at) end)
  return ("set %srange [%.7g:%.7g]; set %stics (%s)"):format(name, self.low, self.high, name,
    table.concat(places, ", "))
end

return axis
