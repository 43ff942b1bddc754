-- Figure 4: accuracy on Fashion-MNIST after each epoch, with our settings too. table3.lua draws the other methods.
local paper = include "lib/paper_arms.lua"

return study {
  title = "Figure 4: accuracy on Fashion-MNIST after each epoch",
  arms = paper.arms { "unmasked/cnn-fashion", "tuned/cnn-fashion" },
  report = { curves { name = "figure4", quoted = { "DBPC-CNN" }, data = "fashion", labels = paper.labels } },
}
