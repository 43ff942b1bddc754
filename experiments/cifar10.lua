-- CIFAR-10. To train on a copy of it as JPEG files, add `data=cifar10-jpeg`, or another folder with "jpeg" in its name.
local source = include "lib/cifar10_source.lua"

local function arm(family, name)
  return preset(family .. "/cnn-cifar10") { name = source.marked(name) }
end

local tuned_dbpc = { rule = "dbpc", output = "softmax" }
local journal = ("The journal version of the paper quotes %.2f, on the original images."):format(
  published("DBPC (journal)", "cifar10", "accuracy"))
local grey = "The input is centred, so sending nothing down gives a plain grey image, which scores far above black."

return study {
  title = "CIFAR-10",
  arms = {
    arm("tuned", "DBPC, tuned"),
    arm("backprop", "Backprop"),
    arm("unmasked", "DBPC") { reduced = { epochs = 1, train_limit = 16000, test_limit = 1000 } },
  },
  quick = { epochs = 1, train_limit = 5000, test_limit = 1000 },
  report = {
    summary { metrics = { "accuracy" }, rows = "arm", notes = { journal }, best = false },
    summary { name = "psnr", metrics = { "psnr" }, rows = "arm", where = tuned_dbpc, notes = { grey }, best = false },
    curves { name = "accuracy", where = { output = "softmax" }, quoted = { "DBPC (journal)" }, data = "cifar10" },
    reconstructions { where = tuned_dbpc },
  },
}
