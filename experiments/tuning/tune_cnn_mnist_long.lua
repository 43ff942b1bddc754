-- After tune_cnn_mnist_small.lua: each rule's two most promising settings, on the real network.
local accuracy_above = include "accuracy_above.lua"

local dbpc = preset "tuned/cnn-mnist" { name = "DBPC," }
local backprop = preset "backprop/cnn-mnist" { name = "backprop," }

return tune {
  title = "Tuning the MNIST CNN, in longer trials",
  base = { translate = 0.05 },
  arms = join(
    cross({ dbpc }, {
      { name = "softmax", output = "softmax", lr_w = 3e-3, beta_r = { 0.5, 0.1, 0.05, 0.05, 0.03, 0.005 } },
      { name = "relu_pass", output = "relu_pass", lr_w = 1e-3, beta_r = { 0.5, 0.3, 0.1, 0.1, 0.1, 0.005 } },
    }),
    cross({ backprop }, grid { lr_w = { 4e-3, 1e-2 } })
  ),
  by = "rule",
  score = accuracy_above { 26.90, 20.58, 19.17, 17.05, 10.88 },
  validation = 10000,
  trial = { epochs = 3, seeds = 1, test_limit = 100, preview = 100 },
  rungs = {},
  seeds = 0,
  quick = { epochs = 1, train_limit = 1000 },
}
