-- The functions that a rule's file calls by name, each with its derivative.
local check = require "check"
local derivatives = require "rule.derivatives"
local nodes = require "rule.nodes"
local predictions = require "rule.predictions"
local tables = require "tables"
local tensors = require "rule.tensors"

local map, plus, scale, times, value = nodes.map, nodes.plus, nodes.scale, nodes.times, tensors.value

local functions = {}

---What the rule that is being recorded has called.
---@type { draws: integer, tests: table<string, Test> }
local called

---@class Test a place that gets a tensor of ones and zeros, which it might take for true or false
---@field what string
---@field written string how to write it
---@field used boolean?
---@field place string?

---@param tests table<string, Test> gains the rule's
function functions.begin(tests) called = { draws = 0, tests = tests } end

---Notes that something must use the tensor.
---@param tensor Tensor
---@param test Test
---@param key string the same for all that one use excuses
---@return Tensor
function functions.note_test(tensor, test, key)
  called.tests[key] = called.tests[key] or tables.merge(test, { place = check.caller() })
  tensor.test = called.tests[key]
  return tensor
end

local names = { grad = derivatives.grad }

---The operands' values, once they are known to meet.
local function operands(name, count, ...)
  local given = { ... }
  for position = 1, count do tensors.check(given[position], name .. "'s argument") end
  tensors.meet(table.unpack(given, 1, count))
  return table.unpack(tables.map({ table.unpack(given, 1, count) }, value))
end

local function any_tensor(...)
  for _, x in ipairs { ... } do
    if tensors.is(x) then return true end
  end
  return false
end

local function needs_tensor(name, x)
  if not tensors.is(tensors.check(x, name .. "'s argument")) then
    check.reject("%s takes a tensor, not the number %s; net.zeros(l) is a tensor of layer l", name, x)
  end
end

-- Each gives f'(x), from x and f(x).
local SLOPES = {
  abs = function(x) return map("sign", x) end,
  sign = function() return 0 end,
  exp = function(_, result) return result end,
  log = function(x) return map("reciprocal", x) end,
  sqrt = function(_, result) return scale(map("reciprocal", result), 0.5) end,
  softplus = function(x)
    return type(x) == "number" and names.sigmoid(x) or nodes.activate(x, "sigmoid")
  end,
}

for name, slope_at in pairs(SLOPES) do
  names[name] = function(x)
    local input = operands(name, 1, x)
    if not tensors.is(x) then return nodes.MAPS[name](x) end
    -- A class that softmax rounds to 0 would make the whole cross-entropy NaN.
    if name == "log" and x.softmax then input = map("at_least", input, 1e-30) end
    local result = map(name, input)
    return tensors.elementwise(result, { x }, function(slope) return times(slope, slope_at(input, result)) end)
  end
end

function names.sigmoid(x)
  return tensors.is(tensors.check(x, "sigmoid's argument")) and predictions.f(x, "sigmoid") or 1 / (1 + math.exp(-x))
end

function names.tanh(x)
  return tensors.is(tensors.check(x, "tanh's argument")) and predictions.f(x, "tanh") or 1 - 2 / (1 + math.exp(2 * x))
end

local function exceeds(a, b)
  if type(b) == "number" then return map("above", a, b) end
  return map("above", plus(a, b, -1), 0)
end

function names.above(a, b)
  b = b or 0
  local result = exceeds(operands("above", 2, a, b))
  if not any_tensor(a, b) then return result end
  local test = { what = "the result of `above`", written = "above(a, b)" }
  return functions.note_test(tensors.elementwise(result, { a, b }), test, check.caller())
end

function names.where(condition, a, b)
  local holds, x, y = operands("where", 3, condition, a, b)
  if not tensors.is(condition) then return holds ~= 0 and a or b end
  return tensors.elementwise(nodes.select(holds, x, y), { a, b, names.detach(condition) }, function(slope, position)
    return nodes.select(holds, position == 1 and slope or 0, position == 2 and slope or 0)
  end)
end

function names.max(a, b)
  local x, y = operands("max", 2, a, b)
  if not any_tensor(a, b) then return math.max(a, b) end
  local larger = type(y) == "number" and map("at_least", x, y) or type(x) == "number" and map("at_least", y, x)
  return tensors.elementwise(larger or nodes.select(exceeds(y, x), y, x), { a, b }, function(slope, position)
    local lead = map("sign", position == 1 and plus(x, y, -1) or plus(y, x, -1))
    return times(scale(slope, 0.5), plus(lead, 1)) -- a tie is shared
  end)
end

function names.min(a, b)
  operands("min", 2, a, b)
  return -names.max(-a, -b)
end

function names.clip(x, limit)
  limit = limit or 0
  local input = operands("clip", 2, x, limit)
  if tensors.is(limit) then return names.min(names.max(x, -limit), limit) end
  if not tensors.is(x) then return nodes.MAPS.clip(x, limit) end
  return tensors.elementwise(map("clip", input, limit), { x }, function(slope)
    return times(slope, plus(1, map("above", map("abs", input), limit), -1))
  end)
end

function names.mean(x)
  if not tensors.is(tensors.check(x, "mean's argument")) then return x end
  local mean = nodes.mean(x.value)
  if type(mean) == "table" then mean.place = mean.place or check.caller() end
  return tensors.elementwise(mean, { x }, nodes.mean)
end

function names.sum(x)
  if x == 0 then return 0 end
  needs_tensor("sum", x)
  return tensors.new {
    value = nodes.total(x.value, tensors.units(x.shape)), shape = nodes.ONE_NUMBER, inputs = { x },
    back = function(slope) return slope end,
  }
end

function names.detach(x)
  if not tensors.is(tensors.check(x, "detach's argument")) then return x end
  return tensors.new { value = x.value, shape = x.shape, shapeless = x.shapeless }
end

function names.largest(x)
  needs_tensor("largest", x)
  local marks = nodes.find({ verb = "largest", shape = x.shape, inputs = { nodes.at(x.value, x.shape) } }, "")
  return tensors.new { value = marks, shape = x.shape }
end

for name, verb in pairs { randn = "normal", rand = "uniform" } do
  names[name] = function(x)
    needs_tensor(name, x)
    called.draws = called.draws + 1
    local noise = nodes.append { verb = verb, shape = x.shape, inputs = {}, number = called.draws }
    return tensors.new { value = noise, shape = x.shape }
  end
end

-- Lua drops spare arguments without a word, so NumPy's clip(x, 0, 1) would hold x between -0 and 0.
local OF_TWO = {
  clip = "clip(x, limit) holds x between -limit and limit; for other bounds, write min(max(x, low), high)",
  max = "max takes two arguments; write max(a, max(b, c))", min = "min takes two arguments; write min(a, min(b, c))",
}
for name, advice in pairs(OF_TWO) do
  local call = names[name]
  names[name] = function(a, b, spare)
    if spare ~= nil then check.reject(advice) end
    return call(a, b)
  end
end

-- Only a number is refused here, since a helper in the argument may well return further tensors.
for _, name in ipairs { "log", "softplus", "sum", "mean", "largest", "randn", "rand" } do
  local call = names[name]
  names[name] = function(x, spare)
    if type(spare) == "number" then check.reject("%s takes one argument, and has no use for %s", name, spare) end
    return call(x)
  end
end

functions.names = names

return functions
