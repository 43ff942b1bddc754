-- Error-based predictive coding (Goemaere et al., arXiv 2505.20137). The errors are the state, and each activity is its
-- prediction plus its error, so that every iteration reaches every layer. Only the step of the weights is local.
return rule {
  summary = "ePC: predictive coding that descends on the errors",
  settings = { iterations = 16, lr_e = { 0.1, help = "The learning rate of the errors.", low = 0, high = 100 } },
  step = function(net, s)
    local L, y, p, e = net.L, { net.image }, {}, net.zeros()
    y[L] = net.label
    for iteration = 0, s.iterations do
      for l = 2, L do
        p[l] = net.up(l - 1, y[l - 1])
        if l < L then y[l] = p[l] + e[l] end
      end
      e[L] = y[L] - p[L]
      net.watch(e)
      if iteration == s.iterations then break end
      local pull = e[L] -- minus the loss's gradient, layer by layer
      for l = L - 1, 2, -1 do
        pull = net.back(p[l + 1], pull)
        e[l] = e[l] + s.lr_e[l - 1] * (pull - e[l])
      end
    end
    for l = 2, L do net.learn(p[l], e[l]) end
    return y
  end,
}
