-- DBPC on the dense networks of the PCX benchmark. No rate of the benchmark is above 3e-4, so none here is either.
local pcx = include "../lib/pcx_arms.lua"

return tune {
  title = "Tuning DBPC on the PCX benchmark's networks",
  arms = grid {
    task = { pcx.dbpc "mlp-mnist" { name = "MNIST" }, pcx.dbpc "mlp-fashion" { name = "Fashion-MNIST" } },
    activation = { "gelu", "leaky" },
    beta_r = { 0.003, 0.03, 0.3 },
    lr_w = { 3e-4 },
  },
  by = "task",
  validation = 5000,
  rungs = {},
  trial = { epochs = 8 },
  seeds = 0,
  quick = { epochs = 1, train_limit = 2000 },
}
