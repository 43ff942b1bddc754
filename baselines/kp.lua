-- Kolen and Pollack's rule, as Akrout et al. use it (arXiv 1904.05391). Errors go down through matrices of their own,
-- which get the forward matrices' updates. Both decay, so their difference at the start dies away.
return rule {
  summary = "Kolen-Pollack: backward weights learn and decay as the forward ones do",
  settings = { feedback = "learned", weight_decay = 0.1, output = "softmax" },
  step = function(net)
    local y = net.forward()
    local error = net.label - y[net.L]
    for l = net.L, 2, -1 do
      net.learn(y[l], error)
      error = net.back(y[l], error)
    end
  end,
}
