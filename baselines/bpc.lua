-- Bidirectional predictive coding (Oliviers, Tang and Bogacz, arXiv 2505.23415). Each layer is predicted from below and
-- from above, by untied weights. The state x is what comes before f, and only hidden layers have an f.

local function activities(net, x)
  local y = { [1] = x[1], [net.L] = x[net.L] }
  for l = 2, net.L - 1 do y[l] = net.f(x[l], net.activation[l]) end
  return y
end

local function energy(net, s, x)
  local y, total = activities(net, x), 0
  for l = 1, net.L - 1 do
    local from_below, from_above = net.up(l, y[l], "linear"), net.down(l, y[l + 1], "linear")
    total = total + s.alpha_up[l] * sum((x[l + 1] - from_below) ^ 2) + s.alpha_down[l] * sum((x[l] - from_above) ^ 2)
  end
  return total / 2
end

local function relax(net, s, start, lowest, highest, iterations)
  return net.loop(iterations, start, function(x)
    local slope = grad(energy(net, s, x), x)
    for l = lowest, highest do x[l] = x[l] - s.lr_y[math.max(l - 1, 1)] * slope[l] end
    return x
  end)
end

local function pass_up(net)
  local x = { net.image, net.up(1, net.image, "linear") }
  for l = 2, net.L - 1 do x[l + 1] = net.up(l, net.f(x[l], net.activation[l]), "linear") end
  return x
end

return rule {
  summary = "bidirectional predictive coding, with untied weights",
  settings = {
    iterations = { 8, help = "The number of iterations of inference in training." },
    test_iterations = {
      100, help = "The number of iterations that classify or generate an image.", low = 0, high = 100000, whole = true,
      examples = { 0, 3 },
    },
    lr_y = 0.01,
    alpha_up = {
      1, help = "The weight of the errors on the way up.", low = 0, high = 100, label = "Discriminative weight",
      symbol = "α_up", examples = { 0.5, 1 },
    },
    alpha_down = {
      0.01, help = "The weight of the errors on the way down.", low = 0, high = 100, label = "Generative weight",
      symbol = "α_down", examples = { 0.01, 0.1 },
    },
    readout = "settle",
    output = { "linear", help = "The last layer has no activation function.", choices = { "linear" } },
  },
  feedback = "untied",
  image = "linear",
  forward = function(net) return activities(net, pass_up(net)) end,
  step = function(net, s)
    local x = pass_up(net)
    x[net.L] = net.label
    x = relax(net, s, x, 2, net.L - 1, s.iterations)
    net.descend(energy(net, s, x))
    return activities(net, x)
  end,
  readout = function(net, s)
    return activities(net, relax(net, s, pass_up(net), 2, net.L, s.readout == "settle" and s.test_iterations or 0))
  end,
  generate = function(net, s)
    local x = { [net.L] = net.label, [net.L - 1] = net.down(net.L - 1, net.label, "linear") }
    for l = net.L - 1, 2, -1 do x[l - 1] = net.down(l - 1, net.f(x[l], net.activation[l]), "linear") end
    return relax(net, s, x, 1, net.L - 1, s.test_iterations)[1]
  end,
}
