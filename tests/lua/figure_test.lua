-- Axes and wrapped text, on seeded random input.
local axis = require "plots.draw.axis"
local Canvas = require "plots.draw.canvas"
local text = require "text"

math.randomseed(1)

local function value_of(label)
  local plain = label:gsub("−", "-"):gsub(",", ""):gsub("^10%f[\xC2\xE2]", "1×10"):gsub("×10", "e"):gsub("⁻", "-")
  for digit, raised in ipairs { "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" } do
    plain = plain:gsub(raised, digit - 1)
  end
  return assert(tonumber(plain), label)
end

local draws = {
  linear = function(size, middle) return size * (middle + math.random()) end,
  log = function(size, middle) return math.random(6) == 1 and 0 or size * 10 ^ (math.random() * middle / 20) end,
  error = function(_, middle) return 100 - 100 * 10 ^ (-math.random() * math.abs(middle) / 25) end,
}
for case = 1, 900 do
  local scale, values = ({ "linear", "log", "error" })[case % 3 + 1], {}
  local size, middle = 10 ^ math.random(-9, 9), math.random(-100, 100)
  for at = 1, math.random(5) do values[at] = draws[scale](size, middle) end
  local made = axis.make({ scale = scale }, values, {})
  local what = ("%s: %s"):format(scale, table.concat(values, " "))
  table.sort(values)
  for at, value in ipairs(values) do
    assert(axis.shows(made, value), what)
    assert(at == 1 or value == values[at - 1] or made.place(value) > made.place(values[at - 1]), what)
  end
  assert((made.gap ~= nil) == (scale == "log" and values[1] == 0 or scale == "error" and values[#values] == 100), what)
  local ticks = axis.ticks(made, 1 + 2 * math.random(), 7, case % 2 == 0)
  assert(#ticks >= 2 or values[#values] == 0 or values[1] == 100, what)
  for _, tick in ipairs(ticks) do
    local miss = math.abs(made.place(value_of(tick.label)) - tick.at) / (made.high - made.low)
    assert(miss < 1e-3, what .. " has the tick " .. tick.label)
  end
end

-- One wild interval leaves the values at least a third of the axis.
local crowded = axis.make({}, { 98, 98.5, 99 }, { { 10, 186 }, { 98.4, 98.6 }, { 98.9, 99.1 } })
assert(crowded.high - crowded.low < 3)

local letters = { "W", "i", "λ", " ", " ", "/", "=", "0.001", "long_word" }
for _ = 1, 300 do
  local parts, width = {}, 0.2 + math.random()
  for at = 1, math.random(60) do parts[at] = letters[math.random(#letters)] end
  local lines = Canvas.wrap(table.concat(parts), width, 7)
  assert(Canvas.widest(lines, 7) <= width)
  assert(table.concat(lines):gsub(" ", "") == table.concat(parts):gsub(" ", ""))
end

local label = "a_<b>" .. text.subscript "c&"
assert(text.for_html(label) == "a_&lt;b&gt;<sub>c&amp;</sub>" and text.plain(label) == "a_<b>_c&")

-- A study's metric may have a greatest value and no least one.
local capped = { study = { declaration = { metrics = { { name = "margin", high = 0 } } } } }
local wish = require("plots.draw.plotting").axis_of(capped, { split = "test", metric = "margin" })
assert(axis.limited(wish, 2) == 0 and axis.limited(wish, -2) == -2)
