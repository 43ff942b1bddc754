-- Figure 3: accuracy on MNIST after each epoch. table2.lua draws the other methods.
local paper = include "lib/paper_arms.lua"

return study {
  title = "Figure 3: accuracy on MNIST after each epoch",
  arms = paper.arms { "unmasked/fcn-mnist", "unmasked/cnn-mnist" },
  report = { curves { name = "figure3", quoted = { "DBPC-FCN", "DBPC-CNN" }, labels = paper.labels } },
}
