-- Table II: classifying MNIST, with accuracy by epoch (Figure 3) and reconstructions (Figure 6).
local paper = include "paper_arms.lua"

local methods = {
  { "FIPC3", "fipc3/fcn-mnist" },
  { "PC-1", "pc1/fcn-mnist" },
  { "PC-2", "pc2/fcn-mnist" },
  { "DBPC-FCN", "released/fcn-mnist", "tuned/fcn-mnist" },
  { "Standard PC", "pc/fcn-mnist", quoted = false },
  { "Backprop MLP", "backprop/fcn-mnist", quoted = false },
  { "PCN-E-1 (tied)", "pcn/cnn-mnist", rule = true },
  { "MobileNet-v2" },
  { "GoogLeNet" },
  { "DBPC-CNN", "released/cnn-mnist", "released/cnn-mnist, chosen seed", "tuned/cnn-mnist" },
  { "DBPC (journal)" },
  { "Backprop CNN", "backprop/cnn-mnist", quoted = false },
}

local function accuracy(item)
  item.quoted, item.apart = { "DBPC-FCN", "DBPC-CNN" }, "released/fcn-mnist"
  return curves(item)
end

return study {
  title = "Table II: test accuracy on MNIST",
  arms = paper.arms_of(methods),
  report = {
    comparison {
      name = "table2", data = "mnist", methods = methods,
      notes = { "With most seeds, the ReLU output of released/ goes silent for one or more whole classes. A chosen "
        .. "seed was picked for keeping all ten, so it is a best case; see docs/findings.md." },
    },
    accuracy { name = "accuracy", title = "Accuracy on MNIST" },
    accuracy { name = "accuracy-detail", title = "Accuracy on MNIST, from 95%", y_range = { 95, 100 } },
    reconstructions { where = "tuned/fcn-mnist" },
    reconstructions { where = "tuned/cnn-mnist" },
  },
}
