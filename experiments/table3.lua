-- Table III: classifying Fashion-MNIST, with accuracy by epoch (Figure 4).
local paper = include "paper_arms.lua"

local methods = {
  { "PC-1", "pc1/fcn-fashion" },
  { "DBPC-CNN", "released/cnn-fashion", "tuned/cnn-fashion" },
  { "DBPC (journal)" },
  { "Backprop CNN", "backprop/cnn-fashion", quoted = false },
}

-- Standard PC has one preset, whose settings were chosen on MNIST.
local standard_pc = paper.arms { "pc/fcn-mnist" }[1] { data = "fashion", name = "pc/fcn-mnist on fashion" }
local arms = join(paper.arms_of(methods), standard_pc)
table.insert(methods, 2, { "Standard PC", standard_pc.name, quoted = false })

return study {
  title = "Table III: test accuracy on Fashion-MNIST",
  arms = arms,
  report = {
    comparison {
      name = "table3", data = "fashion", methods = methods,
      notes = { "The ReLU output of released/ can go silent for whole classes; see docs/findings.md." },
    },
    curves { name = "accuracy", title = "Accuracy on Fashion-MNIST", quoted = { "DBPC-CNN" }, data = "fashion" },
  },
}
