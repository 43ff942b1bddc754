-- Equilibrium propagation (Scellier and Bengio, arXiv 1602.05179), with nudges of both signs (Laborieux et al., arXiv
-- 2006.03824). A Hopfield network settles freely, and then with its output nudged towards the label and away from it.
-- The weights learn from the difference between the two nudged states.

-- The part of Hopfield's energy that holds the weights. The rest concerns one unit at a time, and gives it its f.
local function coupling(net, y)
  local total = 0
  for l = 2, net.L do total = total - sum(y[l] * net.up(l - 1, y[l - 1], "linear")) end
  return total
end

-- Each layer in turn goes to its lowest energy, given its neighbours. The output also pays nudge times its loss.
local function settle(net, start, nudge, iterations)
  return net.loop(iterations, start, function(y)
    for l = net.L, 2, -1 do
      local input = -grad(coupling(net, y), y[l])
      if l < net.L then
        y[l] = detach(net.f(input, net.activation[l]))
      else
        y[l] = detach(nudge == 0 and input or (input + nudge * net.label) / (1 + nudge))
      end
    end
    return y
  end)
end

local function free_phase(net, s)
  local y = { net.image }
  for l = 2, net.L do y[l] = net.up(l - 1, y[l - 1]) end
  return settle(net, y, 0, s.iterations)
end

return rule {
  summary = "equilibrium propagation: a Hopfield network learns from two nudged phases",
  settings = {
    iterations = { 8, help = "The number of passes over the layers in the free phase." },
    nudged_iterations = {
      3, help = "The number of passes over the layers in each nudged phase.", low = 1, high = 100000, whole = true,
      at_test_time = false, examples = { 1, 3 },
    },
    nudge = {
      0.2, help = "The weight of the loss in a nudged phase.", low = 1e-6, high = 0.99, by_layer = false,
      at_test_time = false, examples = { 0.1, 0.5 },
    },
    output = { "linear", help = "The last layer has no activation function.", choices = { "linear" } },
  },
  forward = free_phase,
  step = function(net, s)
    local free = net.forward()
    local towards = settle(net, free, s.nudge, s.nudged_iterations)
    local away = settle(net, free, -s.nudge, s.nudged_iterations)
    net.descend((coupling(net, towards) - coupling(net, away)) / (2 * s.nudge))
    return towards
  end,
}
