-- Figure 3: accuracy on MNIST after each epoch.
local paper = include "paper_arms.lua"

local quoted = { "DBPC-FCN", "DBPC-CNN" }

return study {
  arms = paper.arms {
    "released/fcn-mnist", "tuned/fcn-mnist", "backprop/fcn-mnist",
    "released/cnn-mnist", "released/cnn-mnist, chosen seed", "tuned/cnn-mnist", "backprop/cnn-mnist",
  },
  report = {
    curves { name = "figure3", title = "Accuracy on MNIST", quoted = quoted },
    curves { name = "detail", title = "Accuracy on MNIST, from 97%", quoted = quoted, y_range = { 97, 100 } },
  },
}
