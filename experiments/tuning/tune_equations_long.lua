-- After tune_equations_rates.lua, whose best FCNs were too close to tell apart: those, on the whole training set.
return tune {
  title = "Tuning the paper's equations, in longer trials",
  base = preset "equations/fcn-mnist" { iterations = 5, lambda_b = 1e-4, init = "balanced", beta_r = 0.01 },
  arms = zip { lr_w = { 0.3, 0.6, 1, 2 }, lr_y = { 0.1, 0.2, 0.1, 0.03 } },
  score = function(metric) return metric "accuracy" + metric("psnr", 2) / 5 end,
  validation = 5000,
  trial = { epochs = 3, seeds = 1, test_limit = 32 },
  rungs = { 1 },
  keep = 1 / 2,
  seeds = 0,
  quick = { train_limit = 128 },
}
