-- Figure 6: MNIST images, and their reconstructions from each layer.
local paper = include "paper_arms.lua"

return study {
  arms = paper.arms {
    "fipc3/fcn-mnist", "released/fcn-mnist", "tuned/fcn-mnist",
    "released/cnn-mnist", "released/cnn-mnist, chosen seed", "tuned/cnn-mnist",
  },
  report = { reconstructions { name = "figure6" } },
}
