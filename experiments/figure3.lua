-- Figure 3: accuracy on MNIST after each epoch.
local paper = include "paper_arms.lua"

return study {
  arms = paper.arms {
    "released/fcn-mnist", "tuned/fcn-mnist", "backprop/fcn-mnist",
    "released/cnn-mnist", "tuned/cnn-mnist", "backprop/cnn-mnist",
  },
  report = { curves { name = "figure3", title = "Accuracy on MNIST", quoted = { "DBPC-FCN", "DBPC-CNN" } } },
}
