-- PC-2 without decay: Sun and Orchard's classifier (arXiv 1910.12151), after Whittington and Bogacz. The state x is
-- what comes before f, so a layer is predicted as W f(x).

local function activity(net, x, l) return l > 1 and net.f(x[l], net.activation[l]) or x[l] end

local function energy(net, x, variance)
  local total = 0
  for l = 1, net.L - 1 do
    total = total + sum((x[l + 1] - net.up(l, activity(net, x, l), "linear")) ^ 2) / (2 * variance[l])
  end
  return total
end

local function pass_up(net)
  local x = { net.image }
  for l = 1, net.L - 1 do x[l + 1] = net.up(l, activity(net, x, l), "linear") end
  return x
end

local function activities(net, x)
  local y = { [net.L] = x[net.L] }
  for l = 1, net.L - 1 do y[l] = activity(net, x, l) end
  return y
end

return rule {
  summary = "PC-2: Sun and Orchard's network without decay",
  settings = {
    iterations = { 20, help = "The number of iterations of inference for each batch." },
    lr_y = 0.2,
    feedback = "copied",
    variance = {
      1, help = "Divides each layer's error during inference.", low = 1e-6, high = 1e6, examples = { 1, 2 },
      at_test_time = false,
    },
    target_margin = {
      0.03, help = "The targets are this and 1 minus this, in place of 0 and 1.", low = 0, high = 0.5, by_layer = false,
      examples = { 0, 0.03 }, at_test_time = false,
    },
    output = { "linear", help = "The last layer has no activation function.", choices = { "linear" } },
  },
  forward = function(net) return activities(net, pass_up(net)) end,
  step = function(net, s)
    local start = pass_up(net)
    start[net.L] = (1 - 2 * s.target_margin) * net.label + s.target_margin
    local settled = net.loop(s.iterations, start, function(x)
      local slope = grad(energy(net, x, s.variance), x)
      for l = 2, net.L - 1 do x[l] = x[l] - s.lr_y[l - 1] * slope[l] end
      return x
    end)
    net.descend(energy(net, settled, 1))
    return activities(net, settled)
  end,
}
