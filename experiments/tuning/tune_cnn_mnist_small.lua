-- After tune_cnn_mnist.lua, whose trials are too short to show that strong reconstruction keeps the network from
-- fitting its training images. A narrow network can afford longer ones. Each rule gets eleven candidates.
local accuracy_above = include "accuracy_above.lua"

local layers = "conv8 conv16 conv16 conv24 fc10"
local dbpc = include "../untuned_cnn.lua" { name = "DBPC,", layers = layers, lr_w = 2e-3, reconstruct_every = 8 }
local backprop = preset "backprop/cnn-mnist" {
  name = "backprop,", layers = layers, translate = 0.05, init = "he", lr_w = 5e-3, weight_decay = 0.05,
}

local weak = { 0.5, 0.1, 0.03, 0.03, 0.005 }
local shifted = {
  { name = "weak", beta_r = weak },
  { name = "weak, grey background", beta_r = weak, input_mean = -0.15 },
  { name = "weak, standardised", beta_r = weak, input_mean = 0.1307, input_std = 0.3081 },
  { name = "weak, softmax, lr_w=0.005", beta_r = weak, output = "softmax", lr_w = 5e-3 },
  { name = "weak but the last convolution", beta_r = { 0.5, 0.1, 0.03, 0.2, 0.002 } },
  { name = "weakest first layers", beta_r = { 0.1, 0.03, 0.1, 0.1, 0.002 } },
  { name = "moderate", beta_r = { 0.5, 0.3, 0.1, 0.1, 0.005 } },
}

return tune {
  title = "Tuning the MNIST CNN on a narrow copy",
  arms = join(
    cross({ dbpc }, join(
      { name = "strong", beta_r = { 2, 0.6, 0.3, 0.3, 0.06 } },
      { name = "strong but the top", beta_r = { 2, 0.6, 0.3, 0.3, 0.002 } },
      { name = "weak", beta_r = weak },
      { name = "weak, softmax", beta_r = weak, output = "softmax" },
      cross(shifted, grid { translate = { 0.05 } })
    )),
    cross({ backprop }, join(
      grid { lr_w = { 2e-3, 5e-3, 1e-2 }, translate = { 0.05, 0.1 } },
      grid { weight_decay = { 0, 0.01, 0.2 } },
      grid { init = { "balanced" } },
      { name = "standardised", input_mean = 0.1307, input_std = 0.3081 }
    ))
  ),
  by = "rule",
  -- The last convolution is the one in danger, and is held to the real network's figure.
  score = accuracy_above { 0, 0, 0, 10.88 },
  validation = 10000,
  trial = { epochs = 3, seeds = 1, test_limit = 100, preview = 100 },
  rungs = {},
  seeds = 0,
  quick = { epochs = 1, train_limit = 1000 },
}
