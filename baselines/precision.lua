-- Predictive coding with a learned precision for each unit (after Bogacz, J. Math. Psychol. 76, 2017). The energy is
-- the negative log-likelihood of Gaussian errors, so a precision tends to one over the variance of its unit's error.

local function errors(net, y)
  local e = {}
  for l = 2, net.L do e[l] = y[l] - net.up(l - 1, y[l - 1]) end
  return e
end

local function log_precision(net, l) return net.parameter("precision" .. l, l, 0) end

-- Hidden layers start without error, so their precisions would grow for ever if the variance had no floor.
local function energy(net, s, y)
  local e, total = errors(net, y), 0
  for l = 2, net.L do
    total = total + sum(exp(log_precision(net, l)) * (e[l] ^ 2 + s.variance_floor[l - 1]) - log_precision(net, l)) / 2
  end
  return total
end

return rule {
  summary = "predictive coding with a learned precision for each unit",
  settings = {
    iterations = 8, lr_y = 0.1,
    output = {
      "linear", help = "The last layer's activation function. Its error is squared.", choices = { "linear", "sigmoid" },
    },
    variance_floor = {
      0.1, help = "This is added to each squared error, so that no precision settles above its inverse.", low = 0,
      high = 100, examples = { 0.01, 1 },
    },
  },
  step = function(net, s)
    local start = net.forward()
    start[net.L] = net.label
    net.watch(errors(net, start))
    local settled = net.loop(s.iterations, start, function(y)
      local slope = grad(energy(net, s, y), y)
      for l = 2, net.L - 1 do
        local variance = exp(-log_precision(net, l)) -- a precise unit takes small steps, which keeps inference stable
        y[l] = y[l] - s.lr_y[l - 1] * variance * slope[l]
      end
      net.watch(errors(net, y))
      return y
    end)
    net.descend(energy(net, s, settled))
    return settled
  end,
}
