-- Table III: classifying Fashion-MNIST. The paper's rows come first, and then ours.
local paper = include "lib/paper_arms.lua"

local methods = {
  { "PC-1", "pc1/fcn-fashion" },
  { "DBPC-CNN", paper.unmasked "cnn-fashion" },
  { "DBPC, tuned", "tuned/cnn-fashion", quoted = false, rule = true },
  { "DBPC, live", "live/cnn-fashion", quoted = false },
  { "Standard PC", "pc/fcn-fashion", quoted = false },
  { "Backpropagation", "backprop/cnn-fashion", quoted = false },
}

return study {
  title = "Table III: test accuracy on Fashion-MNIST",
  arms = paper.arms_of(methods),
  report = {
    comparison {
      name = "table3", data = "fashion", methods = methods, stored = "table3", best = false,
      notes = { paper.journal "fashion" },
    },
    curves {
      name = "methods",
      labels = {
        ["unmasked/cnn-fashion"] = "DBPC", ["tuned/cnn-fashion"] = "DBPC, tuned", ["backprop/cnn-fashion"] = "Backprop",
        ["pc/fcn-fashion"] = "PC", ["pc1/fcn-fashion"] = "PC-1",
      },
    },
  },
}
