-- Chooses the Fashion CNN's rates on held-out images: three for each rule. beta_r follows the MNIST CNN's.
local accuracy_above = include "accuracy_above.lua"

return tune {
  title = "Tuning the Fashion CNN",
  arms = join(
    cross({ preset "tuned/cnn-fashion" }, grid { lr_w = { 3e-4, 6e-4, 1.2e-3 } }),
    cross({ preset "backprop/cnn-fashion" }, grid { lr_w = { 6e-4, 1.2e-3, 2.4e-3 } })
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
