-- Does inference at test time help? The same stored weights classify clean, noisy and occluded images by one
-- forward pass, and by settling with feedback errors, as the paper describes.
local networks = include "../lib/ablation_networks.lua"

local reduced = { FCN = { epochs = 2, test_limit = 2000 }, CNN = { epochs = 1, test_limit = 2000 } }

local readouts = {
  { name = "forward", readout = "forward" },
  { name = "settle", readout = "settle", predictions = "live", iterations = 10, lr_y = 0.1, lambda_b = 0.1 },
}
local images = { { name = "clean" }, { name = "noisy", noise = 0.3 }, { name = "occluded", occlusion = 0.4 } }

return study {
  title = "Inference at test time",
  seeds = 3,
  arms = grid { network = networks.of("tuned", reduced) },
  test = grid { method = readouts, images = images },
  report = {
    summary { metrics = { "accuracy", "psnr:2" }, rows = "network", best = false },
    contrast { against = { method = "forward" } },
    lines { name = "accuracy", x = "images", y = "accuracy", by = "method", panels = "network" },
  },
}
