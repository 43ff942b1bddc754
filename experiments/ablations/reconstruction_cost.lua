-- What does reconstruction cost in accuracy? Feedback errors can act on the weights (beta_r), and on the
-- activities too (lambda_b).
local networks = include "../lib/ablation_networks.lua"

local reduced = {
  FCN = { epochs = 1, train_limit = 20000, test_limit = 2000 },
  CNN = { epochs = 1, train_limit = 10000, test_limit = 2000 },
}

return study {
  title = "The cost of reconstruction",
  base = { iterations = 5 },
  seeds = 3,
  arms = grid { network = networks.of("tuned", reduced), lambda_b = { 0, 0.001, 0.1 }, beta_r = { 0, 0.1, 1 } },
  report = {
    summary { metrics = { "accuracy", "psnr:2" }, rows = "network", best = false },
    contrast { against = { lambda_b = 0, beta_r = 0 } },
    tradeoff { name = "tradeoff", x = "psnr:2", y = "accuracy", by = "lambda_b", panels = "network" },
  },
}
