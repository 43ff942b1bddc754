-- Predictive coding with nudging, as in the pcx benchmark (Pinchetti et al., arXiv 2407.01163): the output is held a
-- share of the way from its first prediction to the label, and the gradients are divided by that share.
return rule {
  summary = "predictive coding with a nudged output",
  settings = {
    "iterations", "lr_y", "momentum_y",
    output = "linear",
    nudge = {
      0.3, help = "The output is held this share of the way to the label. 1 is standard PC, and below 0 it moves away.",
      low = -1, high = 1, by_layer = false,
    },
  },
  step = function(net, s)
    assert(s.nudge ~= 0, "nudge cannot be 0, which gives no error to learn from")
    local L, y, p, e, velocity = net.L, net.forward(), {}, {}, net.zeros()
    y[L] = y[L] + s.nudge * (net.label - y[L])
    for iteration = 0, s.iterations do
      for l = 2, L do
        p[l] = net.up(l - 1, y[l - 1])
        e[l] = y[l] - p[l]
      end
      net.watch(e)
      if iteration == s.iterations then break end
      for l = 2, L - 1 do
        velocity[l] = s.momentum_y[l - 1] * velocity[l] + s.lr_y[l - 1] * (net.back(p[l + 1], e[l + 1]) - e[l])
        y[l] = y[l] + velocity[l]
      end
    end
    for l = 2, L do net.learn(p[l], e[l] / s.nudge) end
    return y
  end,
}
