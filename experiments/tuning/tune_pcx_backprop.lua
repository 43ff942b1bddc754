-- A control for iPC, which updates its weights eight times in a batch. Every rate of the PCX benchmark's dense
-- networks is just under 3e-4, so backpropagation may only need a higher one. It is also offered iPC's activation.
local function bp_se(data, name)
  return preset("pcx/mlp-" .. data .. "-bp-se") { name = name }
end

return tune {
  title = "Tuning backpropagation on the PCX benchmark's networks",
  arms = grid {
    task = { bp_se("mnist", "MNIST"), bp_se("fashion", "Fashion-MNIST") },
    activation = { "gelu", "leaky" },
    lr_w = { 3e-4, 1e-3, 2e-3, 4e-3 },
  },
  by = "task",
  validation = 5000,
  rungs = {},
  seeds = 0,
  quick = { epochs = 1, train_limit = 2000 },
}
