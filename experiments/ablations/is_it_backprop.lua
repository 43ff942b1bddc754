-- The angle between DBPC's classification gradient and backpropagation's, for the weights into each layer,
-- after a short training with the same settings.
local networks = include "../lib/ablation_networks.lua"

local short = { epochs = 1, train_limit = 640, test_limit = 500 }

return study {
  title = "Is it backpropagation?",
  base = { probes = "angle", lr_y = 0.1, warmup = 0 },
  seeds = 3,
  arms = grid {
    network = networks.of("tuned", { FCN = short, CNN = short }),
    predictions = { "frozen", "live" },
    lambda_b = { 0, 0.1 },
    iterations = { 3, 10 },
  },
  report = {
    summary { split = "train", metrics = { "angle" }, best = false },
    lines {
      name = "angle", x = "layer", y = "angle", split = "train", by = { "predictions", "lambda_b" }, panels = "network",
      where = { iterations = 10 },
    },
  },
}
