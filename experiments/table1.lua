-- Table I: the three networks, with their parameters as published and as counted.
local paper = include "paper_arms.lua"

local methods = {
  { "DBPC-FCN", "released/fcn-mnist", "tuned/fcn-mnist", data = "mnist" },
  { "Backprop MLP", "backprop/fcn-mnist", data = "mnist", quoted = false },
  { "DBPC-CNN", "released/cnn-mnist", "tuned/cnn-mnist", data = "mnist", rule = true },
  { "Backprop CNN", "backprop/cnn-mnist", data = "mnist", quoted = false },
  { "DBPC-CNN", "released/cnn-fashion", "tuned/cnn-fashion", data = "fashion", rule = true },
  { "Backprop CNN", "backprop/cnn-fashion", data = "fashion", quoted = false },
}

return study {
  title = "Table I: the networks",
  arms = paper.arms_of(methods),
  report = { comparison { name = "table1", methods = methods, settings = { "layers" } } },
}
