-- Figure 7: Fashion-MNIST images, and their reconstructions from each layer, beside those of our settings.
local paper = include "lib/paper_arms.lua"

return study {
  title = "Figure 7: reconstructions of Fashion-MNIST",
  arms = paper.arms { "unmasked/cnn-fashion", "tuned/cnn-fashion" },
  report = { reconstructions { name = "figure7", panels = "arm", labels = paper.labels } },
}
