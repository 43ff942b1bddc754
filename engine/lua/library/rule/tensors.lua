-- Symbolic tensors. Arithmetic on them computes nothing: it adds nodes to a record, which rule/compile.lua turns into
-- instructions. Equal expressions are one node, and whatever must be zero is the number 0, so no work is spent on it.
local check = require "check"

local tensors = {}

local MOST_NODES = 2000000

---@class Node
---@field verb string
---@field layer integer? the first layer with its shape; nil if it gives no tensor
---@field inputs Node[]
---@field index integer its place in the record
---@field [string] any what its verb needs

---@alias Value Node|number

local Tensor = { __name = "tensor" }

---@type { nodes: Node[], known: table<string, Node>, shapes: string[] }
local record

---@param shapes string[] by layer
---@return Node[] nodes which grow as the rule runs
function tensors.begin(shapes)
  record = { nodes = {}, known = {}, shapes = shapes }
  return record.nodes
end

---Appends a node, unless one with the same verb, inputs and `key` is there. Without a key it is always new.
---@param node table
---@param key string?
---@return Node
function tensors.add(node, key)
  if key then
    key = node.verb .. key
    for _, input in ipairs(node.inputs) do key = key .. " " .. input.index end
    if record.known[key] then return record.known[key] end
    record.known[key] = node
  end
  node.index = #record.nodes + 1
  if node.index > MOST_NODES then check.reject("a step has more than the limit of %d operations", MOST_NODES) end
  record.nodes[node.index] = node
  return setmetatable(node, Tensor)
end

---@param value any
---@return boolean
function tensors.is(value)
  return getmetatable(value) == Tensor
end

---@param value any
---@param use string where it stands, for the message
---@return Value
function tensors.check(value, use)
  if tensors.is(value) and record.nodes[value.index] ~= value then
    check.reject("%s is a tensor that was kept from another step; a rule carries nothing over", use)
  end
  if tensors.is(value) or (type(value) == "number" and math.abs(value) < 1e38) then return value end
  local name = type(value) == "table" and (getmetatable(value) or {}).setting
  if name then check.reject("%s has a value for each link; write s.%s[l]", name, name) end
  check.reject("%s must be a tensor or a finite number, not %s", use, type(value) == "table" and "a list" or value)
end

local function same_layer(a, b)
  if a.layer == b.layer then return a.layer end
  check.reject("a tensor of %s meets one of %s", record.shapes[a.layer], record.shapes[b.layer])
end

local function map(name, x, number)
  return tensors.add({ verb = "map", layer = x.layer, inputs = { x }, map = name, number = number },
    ("%s%a"):format(name, number))
end

local function scaled(x, factor)
  if factor == 0 or factor == 1 then return factor == 1 and x or 0 end
  return tensors.add({ verb = "sum", layer = x.layer, inputs = { x }, factors = { factor } }, ("%a"):format(factor))
end

local function sum(a, b, sign)
  a, b = tensors.check(a, "a term"), tensors.check(b, "a term")
  if type(b) == "number" then return b == 0 and a or map("offset", a, sign * b) end
  if type(a) == "number" then return sum(scaled(b, sign), a, 1) end
  if a == b then return scaled(a, 1 + sign) end
  return tensors.add({ verb = "sum", layer = same_layer(a, b), inputs = { a, b }, factors = { 1, sign } }, "+" .. sign)
end

function Tensor.__add(a, b) return sum(a, b, 1) end
function Tensor.__sub(a, b) return sum(a, b, -1) end
function Tensor.__unm(a) return a * -1 end

function Tensor.__mul(a, b)
  a, b = tensors.check(a, "a factor"), tensors.check(b, "a factor")
  if type(a) == "number" then return scaled(b, a) end
  if type(b) == "number" then return scaled(a, b) end
  return tensors.add({ verb = "gate", layer = same_layer(a, b), inputs = { a, b } }, "times")
end

function Tensor.__pow(a, b)
  if type(tensors.check(b, "an exponent")) ~= "number" then check.reject "an exponent must be a number" end
  return b == 2 and a * a or map("power", tensors.check(a, "a base"), b)
end

function Tensor.__div(a, b) return a * tensors.check(b, "a divisor") ^ -1 end

---A tensor in a layer's shape: the value itself, or one that is filled with a number.
---@param value any
---@param layer integer
---@param use string
---@return Node
function tensors.at(value, layer, use)
  if type(tensors.check(value, use)) == "number" then
    return tensors.add({ verb = "sum", layer = layer, inputs = {}, factors = {} }, "zero" .. layer) + value
  end
  if value.layer == layer then return value end
  check.reject("%s must have the shape %s, not %s", use, record.shapes[layer], record.shapes[value.layer])
end

local function elementwise(name, on_numbers)
  return function(x, number)
    if tensors.is(tensors.check(number or 0, "a limit")) then check.reject("%s's limit must be a number", name) end
    if type(tensors.check(x, name .. "'s argument")) == "number" then return on_numbers(x, number or 0) end
    return map(name, x, number or 0)
  end
end

---What a rule's file may call by name.
tensors.functions = {
  abs = elementwise("abs", math.abs),
  exp = elementwise("exp", math.exp),
  log = elementwise("log", function(x) return math.log(x) end),
  sign = elementwise("sign", function(x) return x > 0 and 1 or x < 0 and -1 or 0 end),
  above = elementwise("above", function(x, limit) return x > limit and 1 or 0 end),
  clip = elementwise("clip", function(x, limit) return math.max(-limit, math.min(limit, x)) end),
  mean = function(x)
    if type(tensors.check(x, "mean's argument")) == "number" then return x end
    return tensors.add({ verb = "mean", layer = x.layer, inputs = { x } }, "")
  end,
}

return tensors
