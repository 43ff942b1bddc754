-- Replays a rule's instructions in double precision, on a small network of its own. Layers 1 and 3 have one shape, and
-- layer 2 is a map. Link 2 has a tanh inside, so its adjoint needs what its latest pass up left behind.
local MAPS = require("rule.nodes").MAPS

local IMAGES = 2
local SIZES = { 3, 4, 3, 2 }

local replay = {}

replay.outline = {
  shapes = { "3 units", "1x2x2", "3 units", "2 units" }, sizes = SIZES, arrays = {}, hidden = "tanh",
  activations = { "linear", "tanh", "relu", "softmax" }, goes_up = true, goes_down = true, latent = false,
  links = { { remembers = false }, { remembers = true }, { remembers = false } },
  slopes = { linear = "none", softmax = "none", relu = "value", tanh = "tensor", sigmoid = "tensor" },
}

local function filled(rows, columns, value_at)
  local matrix = {}
  for row = 1, rows do
    matrix[row] = {}
    for column = 1, columns do matrix[row][column] = value_at(row, column) end
  end
  return matrix
end

local function random(rows, columns) return filled(rows, columns, function() return 2 * math.random() - 1 end) end
local function each(like, value_at) return filled(#like, #like[1], value_at) end

local function total(count, term)
  local sum = 0
  for index = 1, count do sum = sum + term(index) end
  return sum
end

local function transposed(w) return filled(#w[1], #w, function(i, j) return w[j][i] end) end

local function product(w, x)
  return filled(#x, #w, function(n, i) return total(#w[1], function(j) return w[i][j] * x[n][j] end) end)
end

local F = {
  linear = function(x) return x, 1 end,
  relu = function(x) return math.max(x, 0), x > 0 and 1 or 0 end,
  sigmoid = function(x) return 1 / (1 + math.exp(-x)), 1 / (2 + math.exp(x) + math.exp(-x)) end,
  tanh = function(x) return 1 - 2 / (1 + math.exp(2 * x)), 4 / (2 + math.exp(2 * x) + math.exp(-2 * x)) end,
}

local function activate(activation, x)
  if activation == "softmax" then
    return each(x, function(n, i) return 1 / total(#x[n], function(j) return math.exp(x[n][j] - x[n][i]) end) end)
  end
  local f = F[activation or "linear"]
  return each(x, function(n, i) return (f(x[n][i])) end), each(x, function(n, i) return select(2, f(x[n][i])) end)
end

---Seeded images, labels and weights.
---@return table world
function replay.world()
  local weights = { matrix = random(SIZES[2], SIZES[3]), gain = random(1, SIZES[2]) }
  for l = 1, 3 do weights[l] = random(SIZES[l + 1], SIZES[l]) end
  return { image = random(IMAGES, SIZES[1]), label = random(IMAGES, SIZES[4]), weights = weights }
end

local IN_PLACE = { sum = true, gate = true, map = true, f = true, select = true, copy = true }

---@param recording table from rule.record
---@param purpose string
---@param world table
---@return table shown by layer
---@return table gradients summed over the images, by the weights' keys
function replay.run(recording, purpose, world)
  local program, weights = recording[purpose], world.weights
  local t, shown, gradients, inner, inner_slope = { world.image, world.label }, {}, {}, nil, nil
  for key, w in pairs(weights) do gradients[key] = each(w, function() return 0 end) end

  local function learn(key, error, input, gain)
    local sum = gradients[key]
    gradients[key] = each(sum, function(i, j)
      return sum[i][j] - gain * total(IMAGES, function(n) return error[n][i] * input[n][j] end)
    end)
  end

  local function gated(x, activation, gate)
    if not gate then return x end
    return each(x, function(n, i)
      return x[n][i] * (activation == "relu" and select(2, F.relu(gate[n][i])) or gate[n][i])
    end)
  end

  local function perform(step, a, b, c)
    local verb, l, number = step.verb, step.link, step.number
    local name = step.array and recording.arrays[step.array].name
    local function out(value_at)
      return filled(IMAGES, SIZES[math.abs(recording.shapes[step.out])] or 1, value_at)
    end
    if verb == "up" then
      if l == 2 then inner, inner_slope = activate("tanh", a) end
      return activate(step.activation, product(weights[l], l == 2 and inner or a))
    elseif verb == "down" then
      return activate(step.activation, product(transposed(weights[l]), a))
    elseif verb == "f" then
      return activate(step.activation, a)
    elseif verb == "back_up" or verb == "learn_up" then
      if number then learn(l, a, l == 2 and inner or b, number) end
      return gated(gated(product(transposed(weights[l]), a), nil, l == 2 and inner_slope), step.activation, c)
    elseif verb == "back_down" then
      return gated(product(weights[l], a), step.activation, c)
    elseif verb == "learn_down" then
      return learn(l, b, a, number)
    elseif verb == "matrix" or verb == "back_matrix" then
      return gated(product(verb == "matrix" and weights[name] or transposed(weights[name]), a), step.activation, c)
    elseif verb == "learn_array" then
      return learn(name, b and a or filled(IMAGES, 1, function() return 1 end), b or a, number)
    elseif verb == "sum" or verb == "gate" then
      local terms = step.terms or {}
      assert(#terms <= 8)
      return gated(out(function(n, i)
        return total(#terms, function(k)
          local scale, tensor, minus = table.unpack(terms[k])
          return scale * (t[tensor][n][i] - (minus > 0 and t[minus][n][i] or 0))
        end)
      end), step.activation, verb == "gate" and b)
    elseif verb == "show" then
      shown[l] = step.first
    elseif verb ~= "guess" then
      return out(assert(({
        map = function(n, i) return MAPS[step.map](a[n][i], number) end,
        select = function(n, i) return (a[n][i] ~= 0 and b or c)[n][i] end,
        copy = function(n, i) return a[n][i] end,
        reshape = function(n, i) return a[n][i] end,
        total = function(n) return total(#a[n], function(i) return a[n][i] end) end,
        spread = function(n) return a[n][1] end,
        mean = function(_, i) return total(IMAGES, function(n) return a[n][i] end) / IMAGES end,
        largest = function(n, i) return a[n][i] == math.max(table.unpack(a[n])) and 1 or 0 end,
        class = function(n, i) return i == number + 1 and a[n][1] or 0 end,
        units = function(_, i) return weights[name][1][i] end,
      })[verb], verb))
    end
  end

  local function all_done(step)
    return step.first and total(IMAGES, function(n) return t[step.first][n][1] end) == IMAGES
  end

  local function perform_block(at)
    while program[at] and program[at].verb ~= "repeat" do
      local step = program[at]
      if step.verb == "loop" then
        local first, passes = at + 1, 0
        repeat
          at, passes = perform_block(first), passes + 1
        until passes == step.number or all_done(program[at])
      else
        local value, slope = perform(step, t[step.first], t[step.second], t[step.third])
        if step.out then
          assert(step.out > 2, "the image or the label is overwritten")
          local overwrites = step.out == step.first or step.out == step.second or step.out == step.third
          assert(IN_PLACE[step.verb] or not overwrites, step.verb .. " writes over its input")
          t[step.out], t[step.slope or 0] = value, slope
        end
      end
      at = at + 1
    end
    return at
  end

  perform_block(1)
  for l, tensor in pairs(shown) do shown[l] = t[tensor] end
  return shown, gradients
end

return replay
