-- The first search for the MNIST CNN's presets, on held-out images. Each rule gets ten candidates.
local accuracy_above = include "accuracy_above.lua"

local weak = { name = "weak", beta_r = { 0.5, 0.1, 0.03, 0.03, 0.03, 0.005 } }
local moderate = { name = "moderate", beta_r = { 2, 0.3, 0.1, 0.1, 0.1, 0.02 } }
local strong = { name = "strong", beta_r = { 2, 0.6, 0.3, 0.3, 0.3, 0.06 } }
local strongest = { name = "strongest", beta_r = { 2, 1, 1, 1, 1, 0.06 } }
local dbpc = { include "../untuned_cnn.lua" { name = "DBPC", reconstruct_every = 8 } }
local backprop = { preset "backprop/cnn-mnist" { name = "backprop", translate = 0.1 } }

return tune {
  title = "Tuning the MNIST CNN",
  arms = join(
    cross(dbpc, grid { lr_w = { 5e-4, 1e-3, 2e-3 }, reconstruction = { weak, moderate } }),
    cross(dbpc, grid { lr_w = { 1e-3, 2e-3 }, reconstruction = { strong, strongest } }),
    cross(backprop, grid { lr_w = { 5e-4, 1e-3, 2e-3, 4e-3, 8e-3 }, init = { "he", "balanced" } })
  ),
  by = "rule",
  score = accuracy_above { 26.90, 20.58, 19.17, 17.05, 10.88 },
  validation = 5000,
  trial = { epochs = 1, train_limit = 30000, seeds = 1, test_limit = 100 },
  rungs = {},
  seeds = 0,
  quick = { train_limit = 1000 },
}
