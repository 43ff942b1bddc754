-- The tensors that a rule sees. Each has a value in the record, and knows what it was computed from, so that
-- derivatives can be recorded too. Two tensors may share a value and still be told apart by `grad`.
local check = require "check"
local nodes = require "rule.nodes"

local tensors = {}

local ONE_NUMBER = nodes.ONE_NUMBER

---@class Tensor
---@field value Value
---@field shape integer
---@field inputs (Tensor|number)[] those that a derivative passes on to
---@field back (fun(slope: Value, position: integer): Value)? what a slope of this tensor asks of that input
---@field learn (fun(error: Value, every: integer?))? moves its own weights, so that it gains `error`
---@field trained boolean? whether it depends on weights
---@field derived string? the name of the derivative that it is
---@field prediction table? what net.back and net.learn need
---@field softmax boolean?
---@field state OwnArray?
---@field shapeless boolean? it stands for a plain number
---@field test { used: boolean }? shared by the results of `above` on one line
---@field index integer
---@field block Block
local Tensor = { __name = "tensor" }

---@type Outline
local outline
local count = 0

---@param network Outline
---@return Block
function tensors.begin(network)
  outline = network
  return nodes.begin()
end

---@param value any
---@return boolean
function tensors.is(value) return getmetatable(value) == Tensor end

---@param shape integer
---@return string
function tensors.shape_name(shape) return outline.shapes[shape] or "one number for each image" end

---@param shape integer
---@return integer
function tensors.units(shape) return outline.sizes[shape] or 1 end

---@param tensor table with at least its value and shape
---@return Tensor
function tensors.new(tensor)
  count = count + 1
  tensor.index, tensor.block, tensor.inputs = count, nodes.block(), tensor.inputs or {}
  tensor.trained = tensor.learn ~= nil
  for _, input in ipairs(tensor.inputs) do tensor.trained = tensor.trained or (tensors.is(input) and input.trained) end
  return setmetatable(tensor, Tensor)
end

---Checks an operand, which counts as a use of it.
---@param x any
---@param use string where it stands, for the message
---@return Tensor|number
function tensors.check(x, use)
  if tensors.is(x) then
    if x.block.closed then check.reject("%s %s", use, x.block.closed) end
    if x.test then x.test.used = true end
    return x
  end
  if type(x) == "number" and math.abs(x) < 1e38 then return x end
  local name = type(x) == "table" and (getmetatable(x) or {}).setting
  if name then check.reject("%s has a value for each link; write s.%s[l]", name, name) end
  check.reject("%s must be a tensor or a finite number, not %s", use, type(x) == "table" and "a list" or x)
end

---@param x Tensor|number
---@return Value
function tensors.value(x) return tensors.is(x) and x.value or x end

---The shape in which operands meet. One number meets any shape, and so does what must be zero.
---@param ... Tensor|number
---@return integer
function tensors.meet(...)
  local shape, shape_of_zero = ONE_NUMBER, ONE_NUMBER
  for _, x in ipairs { ... } do
    local own = tensors.is(x) and x.shape or ONE_NUMBER
    if own ~= ONE_NUMBER and x.value == 0 then
      shape_of_zero = own
    elseif own ~= ONE_NUMBER then
      if shape ~= ONE_NUMBER and shape ~= own then
        check.reject("a tensor of %s meets one of %s", outline.shapes[shape], outline.shapes[own])
      end
      shape = own
    end
  end
  return shape ~= ONE_NUMBER and shape or shape_of_zero
end

---An operand's value, for a place that has this shape.
---@param x any
---@param shape integer
---@param use string
---@return Value
function tensors.fitted(x, shape, use)
  local value = tensors.value(tensors.check(x, use))
  if value == 0 or not tensors.is(x) then return value end
  if x.shape == shape or x.shape == ONE_NUMBER then return value end
  check.reject("%s must have the shape %s, not %s", use, tensors.shape_name(shape), tensors.shape_name(x.shape))
end

---The same as a node.
---@param x any
---@param shape integer
---@param use string
---@return Node
function tensors.at(x, shape, use) return nodes.at(tensors.fitted(x, shape, use), shape) end

---What a slope in the shape in which `input` was read asks of it: one number was spread, and gets the sum.
---@param slope Value
---@param shape integer
---@param input Tensor
---@return Value
function tensors.gathered(slope, shape, input)
  if input.shape == shape then return slope end
  return input.shape == ONE_NUMBER and nodes.total(slope, tensors.units(shape)) or 0
end

---The result of an elementwise function.
---@param value Value
---@param inputs (Tensor|number)[]
---@param back (fun(slope: Value, position: integer): Value)? in the result's shape; nil if no derivative passes
---@return Tensor
function tensors.elementwise(value, inputs, back)
  local shape = tensors.meet(table.unpack(inputs))
  if not back then return tensors.new { value = value, shape = shape } end
  return tensors.new {
    value = value, shape = shape, inputs = inputs,
    back = function(slope, position) return tensors.gathered(back(slope, position), shape, inputs[position]) end,
  }
end

local function operands(a, b, use)
  tensors.meet(tensors.check(a, use), tensors.check(b, use))
  return tensors.value(a), tensors.value(b)
end

local function sum(a, b, sign)
  local x, y = operands(a, b, "a term")
  return tensors.elementwise(nodes.plus(x, y, sign), { a, b }, function(slope, position)
    return position == 1 and slope or nodes.scale(slope, sign)
  end)
end

function Tensor.__add(a, b) return sum(a, b, 1) end
function Tensor.__sub(a, b) return sum(a, b, -1) end
function Tensor.__unm(a) return a * -1 end

function Tensor.__mul(a, b)
  local x, y = operands(a, b, "a factor")
  return tensors.elementwise(nodes.times(x, y), { a, b }, function(slope, position)
    return nodes.times(slope, position == 1 and y or x)
  end)
end

function Tensor.__pow(a, b)
  local x, exponent = operands(a, b, "an exponent or its base")
  if not tensors.is(b) then
    return tensors.elementwise(nodes.power(x, exponent), { a }, function(slope)
      return nodes.times(nodes.scale(slope, exponent), nodes.power(x, exponent - 1))
    end)
  end
  -- An error often starts at 0, where the logarithm is infinite and must not meet a factor of 0.
  local logarithm = nodes.map("log", x)
  local function times_or_zero(factor, rest) return nodes.select(factor, nodes.times(factor, rest), 0) end
  local function raised(to)
    return type(to) == "number" and nodes.power(x, to) or nodes.map("exp", times_or_zero(to, logarithm))
  end
  return tensors.elementwise(raised(exponent), { a, b }, function(slope, position)
    if position == 2 then return nodes.times(slope, times_or_zero(raised(exponent), logarithm)) end
    return nodes.times(slope, times_or_zero(exponent, raised(nodes.plus(exponent, 1, -1))))
  end)
end

function Tensor.__div(a, b) return a * tensors.check(b, "a divisor") ^ -1 end

function Tensor.__tostring(x) return "a tensor of " .. tensors.shape_name(x.shape) end
function Tensor.__concat(a, b) return tostring(a) .. tostring(b) end

function Tensor.__lt()
  check.reject("attempt to compare a tensor, whose values are not known while the rule is recorded; write "
    .. "where(above(a, b), x, y), or let a pass of net.loop return above(a, b) to stop")
end
Tensor.__le = Tensor.__lt

function Tensor.__len() check.reject "a tensor has no length; net.size[l] is the number of a layer's units" end

local OPTIONAL = {
  back = true, learn = true, derived = true, prediction = true, state = true, shapeless = true, test = true,
  softmax = true,
}

function Tensor.__index(x, key)
  if OPTIONAL[key] then return nil end
  if type(key) == "number" then check.reject("%s is not a list, and its units cannot be picked out", x) end
  check.reject("a tensor has no '%s'; functions are written as sum(x), and print(x) shows its shape", key)
end

return tensors
