-- Figure 4: accuracy on Fashion-MNIST after each epoch.
local paper = include "paper_arms.lua"

return study {
  arms = paper.arms { "released/cnn-fashion", "tuned/cnn-fashion", "backprop/cnn-fashion" },
  report = {
    curves { name = "figure4", title = "Accuracy on Fashion-MNIST", quoted = { "DBPC-CNN" }, data = "fashion" },
  },
}
