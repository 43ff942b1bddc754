-- The record of what a rule computes. Arithmetic here adds nodes, which rule/compile.lua turns into instructions.
-- Equal expressions are one node, and what is known while recording is a plain number, so no work is spent on it.
local check = require "check"

local nodes = {}

local MOST_NODES = 2000000

---A shape is the first layer that has it, minus a layer for its units in a row, or this: one number for each image.
nodes.ONE_NUMBER = 0

---@class Node
---@field verb string
---@field shape integer? nil if it gives no tensor
---@field inputs Node[]
---@field index integer its place in the record
---@field block Block
---@field [string] any what its verb needs

---@class Block the nodes of a step, or of a loop's pass
---@field depth integer how many loops it lies in
---@field outer Block?
---@field closed string? once it is no longer being recorded: what is wrong with using its tensors
---@field [integer] Node

---@alias Value Node|number it stands for a tensor of its own shape, or of any shape if it is one number

---@type { count: integer, known: table<string, Node>, top: Block, current: Block }
local record

---@return Block top which grows as the rule runs
function nodes.begin()
  if record then record.top.closed = "is a tensor that was kept from another step; only a net.state lasts" end
  local top = { depth = 0 }
  record = { count = 0, known = {}, top = top, current = top }
  return top
end

---@return Block
function nodes.block() return record.current end

---Begins a loop's pass.
---@return Block
function nodes.enter()
  record.current = { depth = record.current.depth + 1, outer = record.current }
  return record.current
end

function nodes.leave()
  record.current.closed = "was made in a pass of net.loop; only the values that a pass returns last"
  record.current = record.current.outer
end

---Appends a node to the present block.
---@param node table
---@param block Block?
---@return Node
function nodes.append(node, block)
  record.count = record.count + 1
  if record.count > MOST_NODES then
    check.reject("a step has more than the limit of %d operations; net.loop records its pass once", MOST_NODES)
  end
  node.index, node.block = record.count, block or record.current
  table.insert(node.block, node)
  return node
end

---The node with this verb, these inputs and this key. What no pass of a loop changes is computed before the loop.
---@param node table
---@param key string
---@return Node
function nodes.find(node, key)
  local block = record.top
  key = node.verb .. key
  for _, input in ipairs(node.inputs) do
    key = key .. " " .. input.index
    if input.block.depth > block.depth then block = input.block end
  end
  record.known[key] = record.known[key] or nodes.append(node, block)
  return record.known[key]
end

local function is_number(value) return type(value) == "number" end

local function fits_a_float(number) return math.abs(number) < 1e38 end

---A value as a factor times the rest.
---@param x Node
---@return number, Node
function nodes.factor(x)
  if x.verb == "sum" and #x.inputs == 1 then return x.factors[1], x.inputs[1] end
  return 1, x
end

---@param x Value
---@param factor number
---@return Value
function nodes.scale(x, factor)
  if factor == 0 or x == 0 then return 0 end
  if is_number(x) and fits_a_float(1.0 * x * factor) then return 1.0 * x * factor end
  if is_number(x) then x = nodes.at(x, nodes.ONE_NUMBER) end
  local inner, rest = nodes.factor(x)
  local both = 1.0 * inner * factor
  if fits_a_float(both) and fits_a_float(1 / both) then x, factor = rest, both end
  if factor == 1 then return x end
  return nodes.find({ verb = "sum", shape = x.shape, inputs = { x }, factors = { factor } }, ("%a"):format(factor))
end

-- The engine's maps, on numbers.
local MAPS = {
  abs = math.abs,
  sign = function(x) return x > 0 and 1 or x < 0 and -1 or 0 end,
  above = function(x, limit) return x > limit and 1 or 0 end,
  power = function(x, exponent) return x ^ exponent end,
  exp = math.exp,
  log = function(x) return math.log(x) end,
  clip = function(x, limit) return math.max(-limit, math.min(limit, x)) end,
  offset = function(x, number) return x + number end,
  sqrt = math.sqrt,
  reciprocal = function(x) return 1 / x end,
  softplus = function(x) return math.max(x, 0) + math.log(1 + math.exp(-math.abs(x))) end,
  at_least = math.max,
}
nodes.MAPS = MAPS

---@param name string one of MAPS
---@param x Value
---@param number number?
---@return Value
function nodes.map(name, x, number)
  number = number or 0
  if is_number(x) then
    local known = MAPS[name](x, number)
    if fits_a_float(known) then return known end
    x = nodes.at(x, nodes.ONE_NUMBER)
  end
  return nodes.find({ verb = "map", shape = x.shape, inputs = { x }, map = name, number = number },
    ("%s%a"):format(name, number))
end

---The value as a node of that shape.
---@param x Value
---@param shape integer
---@return Node
function nodes.at(x, shape)
  if is_number(x) then
    local zero = nodes.find({ verb = "sum", shape = shape, inputs = {}, factors = {} }, "zero" .. shape)
    return x == 0 and zero or nodes.map("offset", zero, x)
  end
  if x.shape == shape then return x end
  return nodes.find({ verb = "spread", shape = shape, inputs = { x } }, tostring(shape))
end

local function widest(...)
  for _, x in ipairs { ... } do
    if not is_number(x) and x.shape ~= nodes.ONE_NUMBER then return x.shape end
  end
  return nodes.ONE_NUMBER
end

---@param a Value
---@param b Value
---@param sign 1|-1?
---@return Value # a + sign b
function nodes.plus(a, b, sign)
  sign = sign or 1
  if is_number(b) then return b == 0 and a or nodes.map("offset", a, sign * b) end
  if is_number(a) then return nodes.plus(nodes.scale(b, sign), a) end
  if a == b then return nodes.scale(a, 1 + sign) end
  local shape = widest(a, b)
  local inputs = { nodes.at(a, shape), nodes.at(b, shape) }
  return nodes.find({ verb = "sum", shape = shape, inputs = inputs, factors = { 1, sign } }, "+" .. sign)
end

---@param a Value
---@param b Value
---@return Value
function nodes.times(a, b)
  if is_number(b) then return nodes.scale(a, b) end
  if is_number(a) then return nodes.scale(b, a) end
  local shape, factor, rest = widest(a, b), nodes.factor(b)
  local inputs = { nodes.scale(nodes.at(a, shape), factor), nodes.at(rest, shape) }
  return nodes.find({ verb = "gate", shape = shape, inputs = inputs }, "times")
end

---@param x Value
---@param exponent number
---@return Value
function nodes.power(x, exponent)
  if exponent == 0 then return 1 end
  if exponent == 1 then return x end
  if exponent == 0.5 then return nodes.map("sqrt", x) end
  if exponent == 2 or exponent == 3 then return nodes.times(nodes.power(x, exponent - 1), x) end
  if exponent == -0.5 or exponent == -1 then return nodes.map("reciprocal", nodes.power(x, -exponent)) end
  if exponent == -2 then return nodes.power(nodes.power(x, -1), 2) end
  return nodes.map("power", x, exponent)
end

---@param condition Value
---@param a Value where it is not zero
---@param b Value elsewhere
---@return Value
function nodes.select(condition, a, b)
  if is_number(condition) or a == b then return condition ~= 0 and a or b end
  local shape = widest(condition, a, b)
  local inputs = { nodes.at(condition, shape), nodes.at(a, shape), nodes.at(b, shape) }
  return nodes.find({ verb = "select", shape = shape, inputs = inputs }, "")
end

---@param x Node
---@param activation string
---@return Node
function nodes.activate(x, activation)
  return nodes.find({ verb = "f", shape = x.shape, inputs = { x }, activation = activation }, activation)
end

---Each image's sum over the units of a tensor.
---@param x Value
---@param units integer
---@return Value
function nodes.total(x, units)
  if is_number(x) or x.shape == nodes.ONE_NUMBER then return nodes.scale(x, units) end
  local factor, rest = nodes.factor(x)
  return nodes.scale(nodes.find({ verb = "total", shape = nodes.ONE_NUMBER, inputs = { rest } }, ""), factor)
end

---@param x Value
---@return Value
function nodes.mean(x)
  return is_number(x) and x or nodes.find({ verb = "mean", shape = x.shape, inputs = { x } }, "")
end

---The same units as a map, or in a row.
---@param x Node
---@param shape integer
---@return Node
function nodes.reshape(x, shape)
  return x.shape == shape and x or nodes.find({ verb = "reshape", shape = shape, inputs = { x } }, "")
end

return nodes
