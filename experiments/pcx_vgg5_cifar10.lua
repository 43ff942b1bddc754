-- VGG-5 of the PCX benchmark on CIFAR-10. In full it needs a GPU. To train on a copy of the set as JPEG files, add
-- `data=cifar10-jpeg`, or another folder with "jpeg" in its name.
local pcx = include "lib/pcx_arms.lua"
local source = include "lib/cifar10_source.lua"

local methods = pcx.methods "vgg5-cifar10"
for _, method in ipairs(methods) do method.name = source.marked(method.name) end

return study {
  title = "The PCX benchmark, VGG-5 on CIFAR-10",
  base = { seed = 0 },
  seeds = 7,
  arms = methods,
  quick = { epochs = 1, seeds = 1, train_limit = 2560, test_limit = 1000 },
  report = {
    summary { rows = "arm", metrics = { pcx.ours, pcx.theirs }, notes = { pcx.unreleased } },
    curves { name = "accuracy" },
  },
}
