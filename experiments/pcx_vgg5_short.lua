-- Four methods of pcx_vgg5_cifar10.lua, reduced to what a processor trains in about an hour. To train on a copy of
-- CIFAR-10 as JPEG files, add `data=cifar10-jpeg`, or another folder with "jpeg" in its name.
local source = include "lib/cifar10_source.lua"

local function arm(method)
  return preset("pcx/vgg5-cifar10-" .. method:lower()) { name = source.marked(method), reduced = { epochs = 3 } }
end

return study {
  title = "The PCX benchmark, VGG-5 on CIFAR-10",
  base = { seed = 0 },
  arms = { arm "iPC", arm "PC-SE", arm "NN", arm "BP-CE" },
  quick = { epochs = 1, train_limit = 2560, test_limit = 1000 },
  report = {
    summary { rows = "arm", metrics = { "accuracy" }, best = false },
    curves { name = "accuracy" },
  },
}
