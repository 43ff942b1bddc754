-- Chooses the presets of the Fashion CNN on held-out images. In each stage both rules get as many candidates.
local searches = include "../lib/searches.lua"
local dbpc = preset "tuned/cnn-fashion" { name = "DBPC", output = "relu_pass" }
local backprop = preset "backprop/cnn-fashion" { name = "backprop" }

-- The worth of augmentation shows only after several epochs, so a narrow network stands in, on a quarter of the
-- images. Each rule also tries three settings of its own.
local small = { layers = "conv8 conv16 conv16 conv24 fc10", lr_w = 2e-3 }
local small_dbpc, small_backprop = dbpc(small) { beta_r = { 2, 0.6, 0.3, 0.3, 0.06 } }, backprop(small)
local narrow = {
  name = "narrow copy:",
  trial = { epochs = 10, train_limit = 15000, validation = 10000, test_limit = 100, preview = 100 },
  arms = join(
    cross({ small_dbpc, small_backprop }, {
      { name = "no augmentation", translate = 0 },
      { name = "flips", translate = 0, flip = true },
      { name = "shifts" },
    }),
    cross({ small_dbpc }, {
      { name = "shifts, weaker beta_r", beta_r = { 0.5, 0.3, 0.1, 0.1, 0.005 } },
      { name = "shifts, softmax", output = "softmax", lr_w = 4e-3, beta_r = { 1, 0.4, 0.2, 0.1, 0.005 } },
      { name = "shifts, softmax, weaker", output = "softmax", lr_w = 4e-3, beta_r = { 0.5, 0.2, 0.1, 0.05, 0.005 } },
    }),
    cross({ small_backprop }, {
      { name = "shifts, lr_w=0.004", lr_w = 4e-3 },
      { name = "shifts, weaker decay", weight_decay = 0.01 },
      { name = "shifts, stronger decay", weight_decay = 0.2 },
    })
  ),
}

-- The rates, on the real network. Layer 2 does not count: it improves with every epoch, and these have a sixth of one.
local squared = dbpc { name = "DBPC relu_pass", beta_r = { 2, 0.6, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.06 } }
local rates = {
  name = "one epoch of 10,000 images:", score = searches.accuracy_above_table4("fashion", 3, 10),
  trial = { epochs = 1, train_limit = 10000, validation = 3000, test_limit = 32, translate = 0 },
  arms = join(
    cross({ squared }, grid { lr_w = { 3e-4, 6e-4, 1.2e-3 } }),
    cross({ dbpc { name = "DBPC softmax", output = "softmax" } }, grid { lr_w = { 1.2e-3 } }),
    cross({ backprop }, grid { lr_w = { 6e-4, 1.2e-3, 2.4e-3, 4.8e-3 } })
  ),
}

return tune(searches.in_stages {
  title = "Tuning the Fashion CNN", by = "rule", quick = { epochs = 1, train_limit = 320 },
  narrow, rates,
})
