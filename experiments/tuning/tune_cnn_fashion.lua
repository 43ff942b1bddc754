-- Chooses the Fashion CNN's rates on held-out images. Each rule gets four candidates.
local accuracy_above = include "accuracy_above.lua"

local squared = preset "tuned/cnn-fashion" {
  name = "DBPC, relu_pass", output = "relu_pass", beta_r = { 2, 0.6, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.06 },
}
local softmax = preset "tuned/cnn-fashion" {
  name = "DBPC, softmax", output = "softmax", beta_r = { 1, 0.4, 0.2, 0.15, 0.15, 0.15, 0.15, 0.15, 0.15, 0.005 },
}

return tune {
  title = "Tuning the Fashion CNN",
  arms = join(
    cross({ squared }, grid { lr_w = { 3e-4, 6e-4, 1.2e-3 } }),
    cross({ softmax }, grid { lr_w = { 1.2e-3 } }),
    cross({ preset "backprop/cnn-fashion" }, grid { lr_w = { 6e-4, 1.2e-3, 2.4e-3, 4.8e-3 } })
  ),
  by = "rule",
  -- Layer 2 is left out: it improves with every epoch, and these trials have a sixth of one.
  score = accuracy_above { 0, 18.32, 14.36, 11.91, 10.79, 8.73, 7.92, 6.86, 4.83 },
  validation = 3000,
  trial = { epochs = 1, train_limit = 10000, seeds = 1, test_limit = 32, translate = 0, flip = false },
  rungs = {},
  seeds = 0,
  quick = { train_limit = 320 },
}
