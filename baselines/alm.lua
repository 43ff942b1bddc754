-- PC-ALM: predictive coding with an augmented Lagrangian (Seely and Gould, arXiv 2605.31022). Each hidden layer has a
-- multiplier that sums its errors. At equilibrium those errors are zero, and the multipliers are backpropagation's.

local function errors(net, y)
  local e = {}
  for l = 2, net.L do e[l] = y[l] - net.up(l - 1, y[l - 1]) end
  return e
end

local function energy(net, y, multiplier)
  local e, total = errors(net, y), 0
  for l = 2, net.L do total = total + sum((e[l] + multiplier[l]) ^ 2) / 2 end
  return total
end

return rule {
  summary = "PC-ALM: predictive coding with a Lagrange multiplier for each hidden unit",
  settings = {
    iterations = 8, lr_y = 0.1,
    output = {
      "linear", help = "The last layer's activation function. Its error is squared.", choices = { "linear", "sigmoid" },
    },
    lr_multiplier = {
      1, help = "The learning rate of the multipliers. With 0, the rule is standard PC.", low = 0, high = 100,
      examples = { 0, 1 },
    },
  },
  step = function(net, s)
    local start = net.forward()
    start[net.L] = net.label
    net.watch(errors(net, start))
    local settled = net.loop(s.iterations, { y = start, multiplier = net.zeros() }, function(now)
      local y, multiplier, e = now.y, now.multiplier, errors(net, now.y)
      -- The hidden errors start at zero, so this follows every step of the activities but the last.
      for l = 2, net.L - 1 do multiplier[l] = detach(multiplier[l] + s.lr_multiplier[l - 1] * e[l]) end
      local slope = grad(energy(net, y, multiplier), y)
      for l = 2, net.L - 1 do y[l] = y[l] - s.lr_y[l - 1] * slope[l] end
      net.watch(errors(net, y))
      return now
    end)
    net.descend(energy(net, settled.y, settled.multiplier))
    return settled.y
  end,
}
