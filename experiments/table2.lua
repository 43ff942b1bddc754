-- Table II: classifying MNIST. The paper's rows come first, in its order, and then ours.
local paper = include "lib/paper_arms.lua"

local file_sizes = "The quoted parameter count matches the size in megabytes of torchvision's file of weights."

local methods = {
  { "FIPC3", "fipc3/fcn-mnist", note = "At full scale it fine-tunes 80 epochs at rate 7; its preset, 20 at 2.5." },
  { "PC-1", "pc1/fcn-mnist" },
  { "PC-2", "pc2/fcn-mnist" },
  { "DBPC-FCN", paper.unmasked "fcn-mnist" },
  { "PCN-E-1 (tied)", "pcn/cnn-mnist", rule = true },
  { "MobileNet-v2", "mobilenet/cnn-mnist", note = file_sizes },
  { "GoogLeNet", "googlenet/cnn-mnist", note = file_sizes },
  { "DBPC-CNN", paper.unmasked "cnn-mnist" },
  { "DBPC, tuned", "tuned/fcn-mnist", "tuned/cnn-mnist", quoted = false, rule = true },
  { "DBPC, live", "live/fcn-mnist", "live/cnn-mnist", quoted = false },
  { "Standard PC", "pc/fcn-mnist", quoted = false },
  { "Backpropagation", "backprop/fcn-mnist", "backprop/cnn-mnist", quoted = false },
}

local function rivals(name, labels)
  local arms = {}
  for arm in pairs(labels) do arms[#arms + 1] = arm end
  return curves { name = name, where = arms, labels = labels }
end

return study {
  title = "Table II: test accuracy on MNIST",
  arms = paper.arms_of(methods),
  report = {
    comparison {
      name = "table2", data = "mnist", methods = methods, stored = "table2", best = false,
      notes = {
        paper.journal "mnist",
        scale == "quick" and "To learn from so few images, PCN, MobileNet-v2 and GoogLeNet have smaller batches in "
          .. "this run, and PCN a higher rate with a cosine schedule." or nil,
      },
    },
    rivals("dense", {
      ["unmasked/fcn-mnist"] = "DBPC", ["tuned/fcn-mnist"] = "DBPC, tuned", ["backprop/fcn-mnist"] = "Backprop",
      ["pc/fcn-mnist"] = "PC", ["pc1/fcn-mnist"] = "PC-1", ["pc2/fcn-mnist"] = "PC-2",
    }),
    rivals("convolutional", {
      ["unmasked/cnn-mnist"] = "DBPC", ["tuned/cnn-mnist"] = "DBPC, tuned", ["backprop/cnn-mnist"] = "Backprop",
      ["pcn/cnn-mnist"] = "PCN",
    }),
    reconstructions { where = "tuned/cnn-mnist" },
  },
}
