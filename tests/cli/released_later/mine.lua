-- Standard supervised predictive coding, as a file to copy and change. Link l joins layer l to l + 1.
return rule {
  summary = "standard predictive coding in Lua",
  settings = { "iterations", "lr_y", "momentum_y" },
  step = function(net, s)
    local L, y, p, e, velocity = net.L, net.forward(), {}, {}, net.zeros()
    y[L] = net.label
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
    for l = 2, L do net.learn(p[l], e[l]) end
    return y
  end,
}
