-- CIFAR-10. For a copy of it as JPEG files, add `data=FOLDER` with "jpeg" in the folder's name. JPEG is lossy, so
-- that is not the set on which others' figures were measured, and every arm's name then says so.
local function arm(family, method)
  return preset(family .. "/cnn-cifar10") {
    name = function(s) return method .. (s.data:lower():find "jpe?g" and ", JPEG copy" or "") end,
  }
end

local journal = ("The journal version of the paper quotes %.2f, on the original images."):format(
  published("DBPC (journal)", "cifar10", "accuracy"))

return study {
  title = "CIFAR-10",
  arms = {
    arm("tuned", "DBPC, tuned"),
    arm("backprop", "Backprop"),
    arm("unmasked", "DBPC") { reduced = { epochs = 1 } },
  },
  quick = { epochs = 1, train_limit = 5000, test_limit = 1000 },
  report = {
    summary { metrics = { "accuracy", "psnr" }, rows = "arm", notes = { journal }, best = false },
    curves { name = "accuracy", quoted = { "DBPC (journal)" }, data = "cifar10" },
    reconstructions { where = { rule = "dbpc", output = "softmax" } },
  },
}
