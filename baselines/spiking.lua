-- Predictive coding with spiking precision and the forward update (Qi et al., arXiv 2506.23800). A layer's error counts
-- in full only at the iteration when it first arrives, so it is passed on before it fades.

local function errors(net, y)
  local e = {}
  for l = 2, net.L do e[l] = y[l] - net.up(l - 1, y[l - 1]) end
  return e
end

-- The error is at the output in iteration 0, and comes down by one layer in each.
local function energy(net, s, y, iteration)
  local e, total = errors(net, y), 0
  for l = 2, net.L do
    local precision = where(iteration - (net.L - l), s.rest_precision[l - 1], 1)
    total = total + precision * sum(e[l] ^ 2) / 2
  end
  return total
end

return rule {
  summary = "predictive coding whose precision spikes when the error arrives",
  settings = {
    iterations = 8, lr_y = 0.5, momentum_y = { 0, help = "The momentum of the activities, in Nesterov's form." },
    output = {
      "linear", help = "The last layer's activation function. Its error is squared.", choices = { "linear", "sigmoid" },
    },
    rest_precision = {
      0.001, help = "The weight of a layer's error at every iteration but the one in which it arrives.", low = 0,
      high = 1, examples = { 0.001, 1 },
    },
  },
  step = function(net, s)
    local first, start = net.forward(), net.forward()
    start[net.L] = net.label
    net.watch(errors(net, start))
    local settled = net.loop(s.iterations, { y = start, velocity = net.zeros(), iteration = 0 }, function(now)
      local y, velocity = now.y, now.velocity
      local slope = grad(energy(net, s, y, now.iteration), y)
      for l = 2, net.L - 1 do
        velocity[l] = s.momentum_y[l - 1] * velocity[l] + slope[l]
        y[l] = y[l] - s.lr_y[l - 1] * (slope[l] + s.momentum_y[l - 1] * velocity[l])
      end
      net.watch(errors(net, y))
      return { y = y, velocity = velocity, iteration = now.iteration + 1 }
    end).y
    -- The forward update: it is the first pass's predictions that move towards the settled activities.
    for l = 2, net.L do net.learn(first[l], settled[l] - first[l]) end
    return settled
  end,
}
