-- Predictions: f of a link, of a matrix of the rule's own, or of a tensor alone. Each knows how an error goes back
-- through it, and how its weights learn from one.
local check = require "check"
local nodes = require "rule.nodes"
local tables = require "tables"
local tensors = require "rule.tensors"

local predictions = {}

---@type Outline
local outline

---@class Learning what a step has done to the weights
---@field records boolean whether gradients are wanted at all
---@field updates integer
---@field since_update table<string, Node> the gradients, by weights, input and period
---@field taught table<string, true> the weights that it learns, even from an error that must be zero
local learning

---@param network Outline
---@param records boolean
---@return Learning
function predictions.begin(network, records)
  outline, learning = network, { records = records, updates = 0, since_update = {}, taught = {} }
  return learning
end

---Adds a gradient. Those of the same weights from the same input are one product, from the sum of their errors.
---@param gradient table a node without its error: `weights` names what learns, and `input` is what that read
---@param error Value
---@param shape integer the error's
---@param every integer?
function predictions.add_gradient(gradient, error, shape, every)
  learning.taught[gradient.weights] = true
  if error == 0 or not learning.records then return end
  every = every or 1
  local source = gradient.pass or gradient.input -- passes that differ in f may differ in what they pool
  local key = ("%s %d %d"):format(gradient.weights, source and source.index or 0, every)
  local earlier = learning.since_update[key]
  error = nodes.at(error, shape)
  if earlier then earlier.replaced, error = true, nodes.plus(earlier.error, error) end
  local factor, rest = nodes.factor(nodes.at(error, shape))
  gradient.error, gradient.every, gradient.number = error, every, every * factor
  gradient.inputs, gradient.updates = { rest, gradient.input }, learning.updates
  learning.since_update[key] = nodes.append(gradient)
end

---Applies a linear map, and then the factor that its input had: that costs nothing in a later sum or gradient.
local function linear(x, apply)
  local factor, rest = nodes.factor(x)
  return nodes.scale(apply(rest), factor)
end

---An error of `result`, times f'.
local function gated(result, error)
  local shows, shape = outline.slopes[result.activation], result.shape
  if error == 0 or shows == "none" then return error end
  if shows == "tensor" then result.slope = nodes.find({ verb = "slope", shape = shape, inputs = { result } }, "") end
  return linear(nodes.at(error, shape), function(rest)
    local inputs = { rest, result.slope or result }
    return nodes.find({ verb = "gate", shape = shape, inputs = inputs, activation = result.activation }, "f")
  end)
end

---The same for a derivative. A hand-written error of a softmax is the cross-entropy's, which has f' in it already.
local function chained(result, slope)
  if result.activation ~= "softmax" then return gated(result, slope) end
  local mean = nodes.total(nodes.times(slope, result), tensors.units(result.shape))
  return nodes.times(nodes.plus(slope, mean, -1), result)
end

---@param input Tensor|number
---@param input_shape integer
---@param result Node
---@param adjoint fun(error: Node): Value
---@param add_gradient (fun(error: Value, every: integer?))?
---@return Tensor
local function prediction(input, input_shape, result, adjoint, add_gradient)
  local function back(error) return error == 0 and 0 or linear(nodes.at(error, result.shape), adjoint) end
  return tensors.new {
    value = result, shape = result.shape, inputs = { input }, softmax = result.activation == "softmax",
    back = function(slope) return tensors.gathered(back(chained(result, slope)), input_shape, input) end,
    learn = add_gradient and function(error) add_gradient(chained(result, error)) end,
    prediction = {
      input_shape = input_shape,
      back = function(error) return back(gated(result, error)) end,
      learn = add_gradient and function(error, every) add_gradient(gated(result, error), every) end,
    },
  }
end

local function check_activation(activation, shape)
  if not outline.slopes[activation] then
    check.reject("there is no activation '%s'%s", activation, check.suggest(activation, tables.keys(outline.slopes)))
  end
  if activation == "softmax" and tensors.shape_name(shape):find "x" then check.reject "softmax needs a dense layer" end
end

---@param x Tensor
---@param activation string
---@return Tensor
function predictions.f(x, activation)
  check_activation(activation, x.shape)
  local result = nodes.activate(nodes.at(x.value, x.shape), activation)
  return prediction(x, x.shape, result, function(error) return error end)
end

---@param way "up"|"down"
---@param l integer
---@param x any
---@param from integer the input's shape
---@param to integer the prediction's
---@param activation string
---@return Tensor
function predictions.link(way, l, x, from, to, activation)
  local input = tensors.at(x, from, ("the input of link %d%s"):format(l, way == "down" and "'s way down" or ""))
  check_activation(activation, to)
  local result = nodes.find({ verb = way, shape = to, inputs = { input }, link = l, activation = activation },
    ("%d %s %d"):format(l, activation, learning.updates))
  local pass = way == "up" and outline.links[l].remembers and result or nil
  local function adjoint(error)
    local node = { verb = "back_" .. way, shape = from, inputs = { error, pass and input }, link = l, pass = pass }
    node.updates = learning.updates
    return nodes.find(node, ("%d %d"):format(l, learning.updates))
  end
  return prediction(x, from, result, adjoint, function(error, every)
    local gradient = { verb = "learn_" .. way, weights = way .. " " .. l, input = input, link = l, pass = pass }
    predictions.add_gradient(gradient, error, to, every)
  end)
end

---@param array OwnArray
---@param x any
---@param from integer the input's shape
---@param to integer the prediction's
---@param flat integer the shape of its units in a row
---@return Tensor
function predictions.matrix(array, x, from, to, flat)
  local input = tensors.at(x, from, ("the input of the matrix '%s'"):format(array.name))
  local function product(verb, shape, operand)
    return nodes.find({ verb = verb, shape = shape, inputs = { operand }, array = array.index, activation = "linear" },
      ("%d %d"):format(array.index, learning.updates))
  end
  local result = nodes.reshape(product("matrix", flat, input), to)
  result.activation = "linear"
  local function adjoint(error) return product("back_matrix", from, nodes.reshape(error, flat)) end
  return prediction(x, from, result, adjoint, function(error, every)
    local gradient = { verb = "learn_array", weights = array.name, input = input, array = array.index }
    predictions.add_gradient(gradient, error == 0 and 0 or nodes.reshape(nodes.at(error, to), flat), flat, every)
  end)
end

return predictions
