-- Table I: the three networks, with their parameters as published and as counted.
local paper = include "paper_arms.lua"
local methods = paper.networks

return study {
  title = "Table I: the networks",
  arms = paper.arms_of(methods),
  report = { comparison { name = "table1", methods = methods, settings = { "layers" } } },
}
