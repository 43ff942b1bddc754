-- Predictive coding that only goes down: the autoencoder and the associative memory of the PCX benchmark (Pinchetti
-- et al., arXiv 2407.01163). Each layer predicts the one below. The last is a code with no prior, which is inferred.

---Half the squared error of every prediction. Of the image, only the pixels in `counted` count.
local function energy(net, y, counted)
  local total = sum(counted * (y[1] - net.down(1, y[2])) ^ 2)
  for l = 2, net.L - 1 do total = total + sum((y[l] - net.down(l, y[l + 1])) ^ 2) end
  return total / 2
end

local function at_rest(net)
  local y = { net.image }
  for l = 2, net.L do y[l] = net.zeros(l) end
  return { y = y, velocity = net.zeros() }
end

---One step of gradient descent with momentum, on the layers from `lowest` up.
local function move(net, s, state, counted, lowest)
  local y, velocity = state.y, state.velocity
  local slope = grad(energy(net, y, counted), y)
  for l = lowest, net.L do
    local link = math.max(l - 1, 1)
    velocity[l] = s.momentum_y[link] * velocity[l] + slope[l]
    y[l] = detach(y[l] - s.lr_y[link] * velocity[l])
  end
  return state
end

local function infer(net, s, iterations, counted, lowest)
  return net.loop(iterations, at_rest(net), function(state) return move(net, s, state, counted, lowest) end).y
end

---In iPC, the weights and the activities take each step together, from the same errors.
local function learn_while_inferring(net, s)
  local state = at_rest(net)
  for _ = 1, s.iterations do
    net.descend(energy(net, state.y, 1))
    state = move(net, s, state, 1, 2)
    net.update()
  end
  return state.y
end

return rule {
  summary = "predictive coding that only goes down, as an autoencoder or an associative memory",
  settings = {
    iterations = { 20, help = "The number of iterations of inference in training.", low = 1, at_test_time = false },
    test_iterations = {
      20, help = "The number of iterations of inference on a test image or a cue.", low = 0, high = 1e6, whole = true,
      examples = { 1, 3 },
    },
    lr_y = 0.02,
    "momentum_y",
    incremental = { false, help = "Lets the weights learn at every iteration, as in iPC.", at_test_time = false },
    denoise = { false, help = "Lets the known pixels move too at test time, as a noisy cue needs." },
    output = { "linear", help = "The code has no activation function.", choices = { "linear" } },
    bias = true,
  },
  latent = true,
  down_only = true,
  image = "linear",
  reconstructs = "top",
  step = function(net, s)
    if s.incremental then return learn_while_inferring(net, s) end
    local y = infer(net, s, s.iterations, 1, 2)
    net.descend(energy(net, y, 1))
    return y
  end,
  -- A hidden pixel has its least energy at its prediction, so it is put there in place of descending to it.
  readout = function(net, s)
    local y = infer(net, s, s.test_iterations, net.known, s.denoise and 1 or 2)
    y[1] = where(net.known, y[1], net.down(1, y[2]))
    return y
  end,
}
