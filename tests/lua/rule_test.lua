-- Seeded random rules: their derivatives against finite differences, and their loops against Lua's own.
local rule = require "rule"
local tokens = require "rule.tokens"
local replay = dofile(debug.getinfo(1, "S").source:match "^@(.*/)" .. "replay.lua")

local SEEDS = tonumber(os.getenv "DBPC_TEST_SEEDS") or 60

local function record(step, before)
  local source = ("%s\nreturn rule { step = function(net)\n%s\nend }"):format(before or "", step)
  local request = { path = "random.lua", source = source, settings = { probes = "" }, common = {} }
  request.outline = replay.outline
  return rule.record(request)
end

-- $ is an earlier value of the result's layer, and # one number for each image. Kinks are hit with probability 0.
local ELEMENTWISE = {
  "$ + $", "$ - $", "$ - 0.3 * $", "0.5 * $ - $ / 4", "-$ + 0 * $", "$ * $", "$ * #", "# - $", "2 - $", "$ ^ 2 / 3",
  "$ / (2 + $ ^ 2)", "(1 + $ ^ 2) ^ -0.7", "(2 + tanh($)) ^ tanh($)", "2 ^ tanh($)", "tanh($) ^ 3", "abs($ - 0.011)",
  "sign($ - 0.012) * $", "exp(-$ ^ 2)", "log(1 + $ ^ 2)", "sqrt(1 + $ ^ 2)", "tanh($)", "sigmoid($)", "softplus($)",
  "max($, $ + 0.013)", "min($, # + 0.014)", "max(0.1, $)", "min($, 0.2)", "clip($, 0.41)", "clip($, 0.3 + # ^ 2)",
  "where(above($, $ + 0.015), $, $)", "where(above(#, 0.1), $, 2)", "above(0.1, $) * $", "mean($)", "net.f($)",
}
local BY_LAYER = {
  [0] = { "sum($1)", "sum($2 * $2)", "sum($3) * #", "sum($4 * net.label)", "sum(#)", "tanh(#) - #" },
  { "net.down(1, $2)", "net.image", "$3" },
  { "net.up(1, $1)", "net.up(1, $3, 'relu')", "net.down(2, $3)", "net.matrix('matrix', 3, 2)($3)",
    "net.parameter('gain', 2, 0) * $2", "net.up(1, #)" },
  { "net.up(2, $2)", "net.up(2, $2, 'linear')", "net.down(3, $4, 'sigmoid')" },
  { "net.up(3, $3)", "net.up(3, $1, 'linear')", "log(net.up(3, $3))", "net.class(1) * $4" },
}

local function pick(list) return list[math.random(#list)] end

---Lines that compute further values from y[1] to y[4], and the names of all by layer.
local function random_lines(count)
  local names, lines = { [0] = { "n" }, { "y[1]" }, { "y[2]" }, { "y[3]" }, { "y[4]" } }, { "local n = sum(y[4])" }
  for index = 1, count do
    local l = math.random(0, 4)
    local form = pick(math.random(2) == 1 and ELEMENTWISE or BY_LAYER[l])
    local expression = form:gsub("#", "$0"):gsub("%$(%d?)", function(layer)
      local earlier = names[tonumber(layer) or l]
      return earlier[math.random(math.max(1, #earlier - 2), #earlier)]
    end)
    lines[#lines + 1] = ("local v%d = %s"):format(index, expression)
    table.insert(names[l], "v" .. index)
  end
  return table.concat(lines, "\n"), names
end

local function random_energy()
  local lines, names = random_lines(math.random(4, 24))
  local terms = {}
  for l = 0, 4 do terms[#terms + 1] = ("sum(tanh(%s))"):format(names[l][#names[l]]) end
  return ("local function energy(net, y)\n%s\nreturn %s\nend"):format(lines, table.concat(terms, " + "))
end

local function check_close(found, wanted, tolerance, source)
  local close = math.abs(found - wanted) <= tolerance * (1 + math.abs(wanted))
  assert(close, ("%g is not %g in\n%s"):format(found, wanted, source))
end

-- The activities are made from the image by fixed sums, so each is a tensor of its own with no weights behind it.
local ACTIVITIES = [[
  local y = { net.image, nil, net.image * 0.7 + 0.2, net.label }
  y[2] = detach(net.matrix("start", 1, 2)(net.image))
]]

local function derivatives_match_finite_differences(seed)
  math.randomseed(seed)
  local world, energy = replay.world(), random_energy()
  world.weights.start = replay.world().weights[1]
  local value = record(ACTIVITIES .. "return { 0, 0, 0, energy(net, y) }", energy)
  local function difference(row, column)
    local sides, centre = {}, row[column]
    for side, step in ipairs { 1e-6, -1e-6 } do
      row[column] = centre + step
      local shown = replay.run(value, "infer", world)[4]
      sides[side] = shown[1][1] + shown[2][1]
    end
    row[column] = centre
    return (sides[1] - sides[2]) / 2e-6
  end

  -- Two calls, so that gradients of the same weights must add.
  local learning = "net.descend(3 * energy(net, y)); net.descend(-2 * energy(net, y))"
  local _, gradients = replay.run(record(ACTIVITIES .. learning, energy), "step", world)
  for _, key in ipairs { 1, 2, 3, "matrix", "gain" } do
    local w = world.weights[key]
    local row, column = math.random(#w), math.random(#w[1])
    check_close(gradients[key][row][column], difference(w[row], column), 1e-5, energy)
  end

  local inferring = "y[2] = net.matrix('start', 1, 2)(net.image); return grad(energy(net, y), y)"
  local slopes = replay.run(record(ACTIVITIES .. inferring, energy), "infer", world)
  for l, given in pairs { [1] = world.image, [4] = world.label } do
    check_close(slopes[l][2][1], difference(given[2], 1), 1e-5, energy)
  end
end

local UNROLLED = [[
  local function loop(limit, values, pass)
    local finished = 0
    for _ = 1, limit do
      local before = {}
      for l = 1, 4 do before[l] = detach(values[l]) end
      local after, done = pass(before)
      values = {}
      for l = 1, 4 do values[l] = detach(where(finished, before[l], after[l])) end
      finished = detach(max(finished, done or 0))
    end
    return values
  end
]]

local function random_pass(depth)
  local lines, names = random_lines(math.random(2, 10))
  local results = {}
  for l = 1, 4 do
    local latest, same_shape = names[l][#names[l]], l % 2 == 1 and 4 - l or l
    results[l] = pick { "tanh(" .. latest .. ")", "0.5 * " .. latest, "y[" .. l .. "]", "y[" .. same_shape .. "]",
      "start[" .. l .. "]", ("y[%d] - 0.1 * grad(energy(net, y), y[%d])"):format(l, l) }
  end
  local values = "{ " .. table.concat(results, ", ") .. " }"
  if depth < 2 and math.random(4) == 1 then values = ("loop(2, %s, %s)"):format(values, random_pass(depth + 1)) end
  local done = pick { "", ", above(" .. pick(names[0]) .. ", 0.1)" }
  return ("function(y)\n%s\nreturn %s%s\nend"):format(lines, values, done)
end

local function a_loop_gives_what_unrolling_gives(seed)
  math.randomseed(seed)
  local world, energy = replay.world(), random_energy()
  local step = ([[
    local start = net.forward()
    local y = loop(3, start, %s)
    net.descend(energy(net, y))
    return { y[1], y[2] + start[2], y[3], y[4] }]]):format(random_pass(1))
  local looped, unrolled = record("local loop = net.loop\n" .. step, energy), record(UNROLLED .. step, energy)
  for which, purpose in ipairs { "infer", "step" } do
    local found = select(which, replay.run(looped, purpose, world))
    for key, wanted in pairs((select(which, replay.run(unrolled, purpose, world)))) do
      check_close(found[key][#wanted][1], wanted[#wanted][1], 1e-9, step)
    end
  end
end

local function count(program, verb)
  local found = 0
  for _, step in ipairs(program) do found = found + ((not verb or step.verb == verb) and 1 or 0) end
  return found
end

local PC_ENERGY = [[
  local function energy(net, y)
    local total = 0
    for l = 2, 4 do total = total + sum((y[l] - net.up(l - 1, y[l - 1], "tanh")) ^ 2) / 2 end
    return total
  end
  local function start(net)
    local y = { net.image, nil, nil, net.label }
    for l = 2, 3 do y[l] = detach(net.up(l - 1, y[l - 1], "tanh")) end
    return y
  end
]]

local function an_energy_costs_what_the_written_rule_costs()
  local derived = record([[
    local y = start(net)
    for _ = 1, 6 do
      local slope = grad(energy(net, y), y)
      for l = 2, 3 do y[l] = detach(y[l] - 0.1 * slope[l]) end
    end
    net.descend(energy(net, y))]], PC_ENERGY)
  local written = record([[
    local y, p, e = start(net), {}, {}
    for iteration = 0, 6 do
      for l = 2, 4 do
        p[l] = net.up(l - 1, y[l - 1], "tanh")
        e[l] = y[l] - p[l]
      end
      for l = 2, iteration < 6 and 3 or 0 do y[l] = y[l] + 0.1 * (net.back(p[l + 1], e[l + 1]) - e[l]) end
    end
    for l = 2, 4 do net.learn(p[l], e[l]) end]], PC_ENERGY)
  for _, verb in ipairs { "up", "back_up", "gate", "sum", "learn_up" } do
    assert(count(derived.step, verb) == count(written.step, verb), verb)
  end
  assert(#derived.step == #written.step)
end

local function a_loop_is_recorded_once_and_copies_nothing_in_its_pass()
  local program = record([[
    net.descend(energy(net, net.loop(1000000, start(net), function(y)
      local slope = grad(energy(net, y), y)
      return { y[1], y[2] - 0.1 * slope[2], y[3] - 0.1 * slope[3], y[4] }
    end)))]], PC_ENERGY).step
  local pass, inside = {}, false
  for _, step in ipairs(program) do
    inside = step.verb == "loop" or (inside and step.verb ~= "repeat")
    pass[#pass + 1] = inside and step or nil
  end
  assert(count(pass, "up") == 2, "the image's prediction belongs before the loop")
  assert(count(pass, "copy") == 0 and #program < 40)
end

local function a_long_chain_needs_few_tensors_and_one_pass_a_turn()
  local recording = record [[
    local x = 2 * net.image
    for _ = 1, 100 do x = (x + 0.1 * (net.image - x)) * net.image end
    return { x, 0, 0, 0 }]]
  assert(count(recording.infer, "gate") == 100 and #recording.infer < 110 and #recording.shapes < 10)
end

local function a_value_minus_the_sum_that_made_it_is_zero()
  local world = replay.world()
  world.image[1][1] = 1000 + 1 / 3
  -- Of a positive value, abs is the same value as another node.
  local recording = record "local x = net.image; return { abs(x + 0.1 * x * x) - (abs(x) + 0.1 * x * x), 0, 0, 0 }"
  assert(replay.run(recording, "infer", world)[1][1][1] == 0)
end

local function only_comments_and_layout_leave_the_tokens_alone()
  local function essence(source) return table.concat(tokens(source), " ") end
  assert(essence "x={1e-3,'a',}--[==[ ]] ]==] y=a..b -- z" == essence 'x = { 1e-3, "a" }\n\ty = a .. b')
  local different = {
    'x = "a -- b"', 'x = "a -- c"', 'x = "a  -- c"', "x = [[ a ]]", "x = [[a]]", 'x = "\\" -- a"', 'x = "\\" -- b"',
    "x = a - -b", "x = a --b", "x = 0xe-1", "x = 0xe-2", "x = 1", "x = 1.0", "local ab", "local a b()", "local ab ()",
  }
  local seen = {}
  for _, source in ipairs(different) do
    assert(not seen[essence(source)], source)
    seen[essence(source)] = true
  end
end

for seed = 1, SEEDS do
  derivatives_match_finite_differences(seed)
  a_loop_gives_what_unrolling_gives(seed)
end
an_energy_costs_what_the_written_rule_costs()
a_loop_is_recorded_once_and_copies_nothing_in_its_pass()
a_long_chain_needs_few_tensors_and_one_pass_a_turn()
a_value_minus_the_sum_that_made_it_is_zero()
only_comments_and_layout_leave_the_tokens_alone()
