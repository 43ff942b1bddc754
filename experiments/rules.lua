-- Every classifying rule that can use a dense network, on the same one, with the same images, batches, seeds
-- and search: four rates each, a factor of three apart, around its own preset's.
local function on_common_ground(name, changes)
  return preset(name) { layers = "fc256 fc256 fc10", epochs = 3, batch = 64, translate = 0, rotate = 0,
    schedule = "cosine" } (changes)
end

local function candidates(arm, lowest)
  return cross({ arm }, grid { lr_w = { lowest, 3 * lowest, 9 * lowest, 27 * lowest } })
end

return tune {
  title = "All rules on one network",
  arms = join(
    candidates(on_common_ground("tuned/fcn-mnist", { name = "DBPC", beta_r = { 1, 0.2, 0.1 } }), 3e-4),
    candidates(on_common_ground("backprop/fcn-mnist", { name = "backprop" }), 3e-4),
    candidates(on_common_ground("pc/fcn-mnist", { name = "PC" }), 3e-4),
    candidates(on_common_ground("ipc/fcn-mnist", { name = "iPC" }), 1e-4),
    candidates(on_common_ground("bpc/fcn-mnist", { name = "bPC" }), 3e-4),
    candidates(on_common_ground("pc1/fcn-mnist", { name = "PC-1" }), 0.02),
    candidates(on_common_ground("pc2/fcn-mnist", { name = "PC-2" }), 1e-3),
    candidates(on_common_ground("fipc3/fcn-mnist", { name = "FIPC" }), 0.3)
  ),
  by = "rule",
  validation = 2000,
  trial = { epochs = 1, seeds = 1, train_limit = 20000, test_limit = 100 },
  seeds = 3,
  quick = { epochs = 1, seeds = 1, train_limit = 3000, test_limit = 500, validation = 500 },
  report = {
    summary { metrics = { "accuracy", "psnr:2" }, time = true },
    lines { name = "accuracy", x = "rule", y = "accuracy" },
  },
}
