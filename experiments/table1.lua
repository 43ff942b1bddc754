-- Table I: the three networks, with their parameters as published and as counted.
local paper = include "lib/paper_arms.lua"

local methods = {
  { "DBPC-FCN", paper.unmasked "fcn-mnist", data = "mnist" },
  { "DBPC-CNN", paper.unmasked "cnn-mnist", data = "mnist" },
  { "DBPC-CNN", paper.unmasked "cnn-fashion", data = "fashion" },
}

return study {
  title = "Table I: the networks",
  arms = paper.arms_of(methods),
  report = { comparison { name = "table1", methods = methods, settings = { "layers" }, best = false, width = 6.5 } },
}
