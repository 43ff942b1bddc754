-- Rates for the SGD arms of ablations/paper_against_code.lua, which has no use for Adam's.
local networks = include "../lib/ablation_networks.lua"

return tune {
  title = "Tuning SGD for the released networks",
  base = { output = "relu_pass", optimizer = "sgd", lr_y = 0.5, beta_c = 1, beta_r = 0.001 },
  arms = grid { network = networks.of("released", {}), lr_w = { 0.001, 0.003, 0.01, 0.03, 0.1 } },
  by = "network",
  validation = 2000,
  trial = { epochs = 1, train_limit = 10000, seeds = 1, test_limit = 32 },
  rungs = {},
  seeds = 0,
}
