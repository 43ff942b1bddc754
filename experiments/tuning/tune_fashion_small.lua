-- Chooses the augmentation for Fashion-MNIST on held-out images. Its worth shows only after several epochs, so a
-- narrow network stands in: a quarter of the dense weights, on a quarter of the images. Each rule also tries three
-- settings of its own, and tune_cnn_fashion.lua then chooses the rates on the real network.
local small = { layers = "conv8 conv16 conv16 conv24 fc10", lr_w = 2e-3 }
local dbpc = preset "tuned/cnn-fashion"(small) {
  name = "DBPC,", output = "relu_pass", beta_r = { 2, 0.6, 0.3, 0.3, 0.06 },
}
local backprop = preset "backprop/cnn-fashion"(small) { name = "backprop,", weight_decay = 0.05 }

return tune {
  title = "Tuning the Fashion CNN on a narrow copy",
  arms = join(
    cross({ dbpc, backprop }, {
      { name = "no augmentation", translate = 0 },
      { name = "flips", translate = 0, flip = true },
      { name = "shifts", translate = 0.04 },
    }),
    cross({ dbpc { translate = 0.04 } }, {
      { name = "shifts, weaker beta_r", beta_r = { 0.5, 0.3, 0.1, 0.1, 0.005 } },
      { name = "shifts, softmax", output = "softmax", lr_w = 4e-3, beta_r = { 1, 0.4, 0.2, 0.1, 0.005 } },
      { name = "shifts, softmax, weaker", output = "softmax", lr_w = 4e-3, beta_r = { 0.5, 0.2, 0.1, 0.05, 0.005 } },
    }),
    cross({ backprop { translate = 0.04 } }, {
      { name = "shifts, lr_w=0.004", lr_w = 4e-3 },
      { name = "shifts, weaker decay", weight_decay = 0.01 },
      { name = "shifts, stronger decay", weight_decay = 0.2 },
    })
  ),
  by = "rule",
  validation = 10000,
  trial = { epochs = 10, train_limit = 15000, seeds = 1, test_limit = 100, preview = 100 },
  rungs = {},
  seeds = 0,
  quick = { epochs = 1, train_limit = 1000 },
}
