-- dbpc.lua with l1 |y| added to the energy of each hidden layer. A rule is one file: its text identifies its runs.

-- Representation learning: layers 2 to `top` move. Returns the predictions up and down, and their errors.
local function relax(net, s, y, top)
  local L, p, r, e, b, velocity = net.L, {}, {}, {}, {}, net.zeros()
  local shift = net.zeros() -- with frozen predictions this moves in place of y, which keeps small errors exact
  local moving = s.predictions == "live" and y or shift
  for iteration = 0, s.iterations do
    for l = 1, L - 1 do
      p[l + 1], r[l] = net.up(l, y[l]), net.down(l, y[l + 1])                     -- eq. 1 and 2
      e[l + 1], b[l] = y[l + 1] - p[l + 1] + shift[l + 1], y[l] - r[l] + shift[l] -- eq. 3 and 4
    end
    net.watch(e, b)
    if iteration == s.iterations then break end
    for l = 2, top do                                                             -- eq. 5 and 6
      local pull = s.lambda_b[l - 1] * net.back(r[l - 1], b[l - 1]) - s.lambda_f[l - 1] * e[l]
      if l < L then pull = pull + s.lambda_f[l] * net.back(p[l + 1], e[l + 1]) - s.lambda_b[l] * b[l] end
      if l < L then pull = pull - s.l1[l - 1] * sign(y[l] + shift[l]) end         -- the L1 term
      velocity[l] = s.momentum_y[l - 1] * velocity[l] + s.lr_y[l - 1] * pull
      moving[l] = moving[l] + velocity[l]
    end
  end
  for l = 2, top do y[l] = y[l] + shift[l] end
  return p, r, e, b
end

return rule {
  summary = "DBPC with an L1 term on the activities",
  settings = {
    "iterations", "lr_y", "momentum_y", "lambda_f", "lambda_b", "beta_c", "beta_r", "reconstruct_every",
    "predictions", "feedback", "readout", "optimizer", "sweep",
    l1 = { 0.001, help = "the weight of the L1 term", low = 0 },
  },
  step = function(net, s)
    local y = net.forward()
    y[net.L] = net.label
    local p, r, e, b = relax(net, s, y, net.L - 1)
    for l = 1, net.L - 1 do                                                       -- eq. 7 and 8
      net.learn(p[l + 1], e[l + 1])
      net.learn(r[l], b[l], s.reconstruct_every[l])
    end
    return y
  end,
  readout = function(net, s)
    local y = net.forward()
    if s.readout == "settle" then relax(net, s, y, net.L) end
    return y
  end,
}
