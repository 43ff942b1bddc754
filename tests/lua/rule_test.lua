-- Random arithmetic gives the same values once it is recorded, fused and given tensors to share.
local compile = require "rule.compile"
local functions = require("rule.functions").names
local nodes = require "rule.nodes"
local tensors = require "rule.tensors"

local function begin()
  local top = tensors.begin { shapes = { "1 units" }, sizes = { 1 } }
  local function given(verb)
    return tensors.new { value = nodes.find({ verb = verb, shape = 1, inputs = {} }, ""), shape = 1 }
  end
  return top, given "image", given "label"
end

local function show(tensor, place)
  nodes.append { verb = "show", inputs = { tensors.at(tensor, 1, "") }, link = place }
end

local MAPS = {
  abs = math.abs,
  offset = function(x, number) return x + number end,
  clip = function(x, limit) return math.max(-limit, math.min(limit, x)) end,
}

local function replay(instructions, values)
  local shown = {}
  for _, step in ipairs(instructions) do
    local sum = 0
    assert(#(step.terms or {}) <= 8)
    for _, term in ipairs(step.terms or {}) do sum = sum + term[1] * (values[term[2]] - values[term[3]]) end
    if step.verb == "show" then
      shown[step.link] = values[step.first]
    else
      assert(step.out > 2, "the image or the label is overwritten")
      values[step.out] = step.verb == "map" and MAPS[step.map](values[step.first], step.number)
        or step.verb == "gate" and sum * values[step.second] or sum
    end
  end
  return shown
end

local OPERATIONS = {
  function(a, b) return a + b end,
  function(a, b) return a + b end,
  function(a, b) return a - b end,
  function(a, b) return 0.5 * a - b / 4 end,
  function(a, b) return -a + (b - b) + 0 * b end,
  function(a, b) return functions.clip(a * b, 2) end,
  function(a) return 1 - functions.abs(a) end,
}

local function recorded_arithmetic_keeps_its_values()
  for seed = 1, 300 do
    math.randomseed(seed)
    local top, image, label = begin()
    local numbers, symbols = { math.random(), math.random() }, { image, label }
    for index = 3, 60 do
      local operation = OPERATIONS[math.random(seed % 2 == 0 and #OPERATIONS or 4)]
      local a, b = math.random(math.max(1, index - 3), index - 1), math.random(index - 1)
      numbers[index], symbols[index] = operation(numbers[a], numbers[b]), operation(symbols[a], symbols[b])
    end
    for place = 1, 2 do show(symbols[30 * place], place) end
    local shown = replay(compile(top, { 1, 1 }), { [0] = 0, numbers[1], numbers[2] })
    for place = 1, 2 do
      assert(math.abs(shown[place] - numbers[30 * place]) < 1e-6 * (1 + math.abs(shown[place])), "seed " .. seed)
    end
  end
end

local function a_long_loop_needs_few_tensors_and_one_pass_a_turn()
  local layers, top, image = { 1, 1 }, begin()
  local x = 2 * image
  for _ = 1, 100 do x = (x + 0.1 * (image - x)) * image end
  show(x, 1)
  assert(#compile(top, layers) == 101 and #layers == 3)
end

local function a_value_minus_the_sum_that_made_it_is_zero()
  local top, image, label = begin()
  local abs = functions.abs -- of positive values: the same value, as another node
  local error = abs(image + 0.1 * label) - (abs(image) + 0.1 * label)
  show(error, 1)
  assert(replay(compile(top, { 1, 1 }), { [0] = 0, 1000, 1 / 3 })[1] == 0)
end

a_value_minus_the_sum_that_made_it_is_zero()
recorded_arithmetic_keeps_its_values()
a_long_loop_needs_few_tensors_and_one_pass_a_turn()
