-- After tune_fcn.lua: how much weight should the FCN give to reconstruction? 5 dB count as a tenth of a point.
return tune {
  title = "Tuning the FCN's reconstruction",
  base = preset "tuned/fcn-mnist",
  arms = {
    { name = "strong", beta_r = { 1, 0.2, 0.1, 0.1 } },
    { name = "first layer alone", beta_r = { 1, 0.02, 0.01, 0.01 } },
    { name = "moderate", beta_r = { 0.2, 0.02, 0.01, 0.01 } },
    { name = "weak", beta_r = { 0.05, 0.02, 0.01, 0.01 } },
  },
  score = function(metric) return metric "accuracy" + metric("psnr", 2) / 50 end,
  validation = 5000,
  trial = { epochs = 6, seeds = 1, test_limit = 100 },
  rungs = {},
  seeds = 0,
  quick = { train_limit = 2000 },
}
