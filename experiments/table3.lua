-- Table III: classifying Fashion-MNIST, with accuracy by epoch (Figure 4).
local paper = include "paper_arms.lua"

local methods = {
  { "PC-1", "pc1/fcn-fashion" },
  { "Standard PC", "pc/fcn-mnist, on fashion", quoted = false },
  { "DBPC-CNN", "released/cnn-fashion", "tuned/cnn-fashion" },
  { "DBPC (journal)" },
  { "Backprop CNN", "backprop/cnn-fashion", quoted = false },
}

return study {
  title = "Table III: test accuracy on Fashion-MNIST",
  arms = paper.arms_of(methods),
  report = {
    comparison {
      name = "table3", data = "fashion", methods = methods,
      notes = { "The ReLU output of released/ can go silent for whole classes; see docs/findings.md." },
    },
    curves { name = "accuracy", title = "Accuracy on Fashion-MNIST", quoted = { "DBPC-CNN" }, data = "fashion" },
  },
}
