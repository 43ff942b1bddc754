-- Figure 7: Fashion-MNIST images, and their reconstructions from each layer.
local paper = include "paper_arms.lua"

return study {
  arms = paper.arms { "released/cnn-fashion", "tuned/cnn-fashion" },
  report = { reconstructions { name = "figure7" } },
}
