-- Monte Carlo predictive coding, as in the PCX benchmark (Pinchetti et al., arXiv 2407.01163). Noise turns inference
-- into sampling from the posterior, so the weights learn a generative model. The state x is what comes before f.

---The mean of layer l, given the layer above. The last layer's is learnt directly.
local function expected(net, x, l)
  if l == net.L then return net.parameter("prior", l, 0) end
  return net.down(l, net.f(x[l + 1]), l == 1 and "tanh" or "linear")
end

---Minus the log of the joint density. Every latent unit has a variance of 1, and only known pixels count.
local function energy(net, s, x, known)
  local total = sum(known * (x[1] - expected(net, x, 1)) ^ 2) / s.pixel_variance
  for l = 2, net.L do total = total + sum((x[l] - expected(net, x, l)) ^ 2) end
  return total / 2
end

---Langevin dynamics with momentum. The noise is just so large that the states come to follow the posterior.
local function sample_posterior(net, s, known)
  local start = { x = { net.image }, velocity = net.zeros() }
  for l = 2, net.L do start.x[l] = net.zeros(l) end
  return net.loop(s.iterations, start, function(state)
    local x, velocity = state.x, state.velocity
    local slope = grad(energy(net, s, x, known), x)
    for l = 2, net.L do
      local rate, momentum = s.lr_y[l - 1], s.momentum_y[l - 1]
      local noise = math.sqrt(2 * (1 - momentum) / rate) * randn(x[l])
      velocity[l] = momentum * velocity[l] + slope[l] + noise
      x[l] = x[l] - rate * velocity[l]
    end
    return state
  end).x
end

local function activities(net, x, known)
  local y = { where(known, x[1], expected(net, x, 1)) }
  for l = 2, net.L do y[l] = net.f(x[l]) end
  return y
end

return rule {
  summary = "Monte Carlo predictive coding, which learns to draw images",
  settings = {
    iterations = { 100, help = "The number of iterations of noisy inference for each batch.", low = 1 },
    lr_y = { 0.03, low = 1e-9 },
    momentum_y = { 0.9, high = 0.999 },
    pixel_variance = {
      0.3, help = "The variance of a pixel about its prediction.", low = 1e-6, high = 1e6, by_layer = false,
      label = "Pixel variance", symbol = "σ²", examples = { 0.3, 1 },
    },
    output = {
      "linear", help = "This is unused. The last layer has the hidden layers' activation function.",
      choices = { "linear" },
    },
    bias = true,
    input_mean = {
      0.5, help = "This is fixed, because tanh predicts intensities from -1 to 1.", low = 0.5, high = 0.5,
    },
    input_std = { 0.5, help = "This is fixed, as `input_mean` is.", low = 0.5, high = 0.5 },
  },
  latent = true,
  down_only = true,
  image = "tanh",
  step = function(net, s)
    local x = sample_posterior(net, s, 1)
    net.descend(energy(net, s, x, 1))
    return activities(net, x, 1)
  end,
  readout = function(net, s) return activities(net, sample_posterior(net, s, net.known), net.known) end,
  -- With no pixel known, one pass down draws exactly what the noisy inference would come to draw.
  generate = function(net)
    local x = {}
    for l = net.L, 2, -1 do x[l] = expected(net, x, l) + randn(net.zeros(l)) end
    return expected(net, x, 1)
  end,
}
