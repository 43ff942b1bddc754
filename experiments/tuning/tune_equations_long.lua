-- After tune_equations_rates.lua: its best FCNs, on the whole training set. They get worse after their first epoch,
-- so no candidate is dropped early, and four with weaker reconstruction and more iterations join them.
local short_winners = { name = "from the short trials,", iterations = 5, beta_r = 0.01, input_mean = 0, input_std = 1 }
local standardised = { name = "standardised,", input_mean = 0.1307, input_std = 0.3081 }

return tune {
  title = "Tuning the paper's equations, in longer trials",
  base = preset "equations/fcn-mnist" { lambda_b = 1e-4, init = "balanced" },
  arms = join(
    cross({ short_winners }, zip { lr_w = { 0.3, 0.6, 1, 2 }, lr_y = { 0.1, 0.2, 0.1, 0.03 } }),
    cross({ standardised }, zip {
      iterations = { 10, 10, 10, 20 },
      lr_y = { 0.1, 0.1, 0.1, 0.05 },
      lr_w = { 0.3, 0.1, 0.3, 0.3 },
      beta_r = { 1e-4, 1e-4, 1e-3, 1e-4 },
    })
  ),
  score = include "accuracy_and_psnr.lua",
  validation = 5000,
  trial = { epochs = 3, seeds = 1, test_limit = 32 },
  rungs = {},
  seeds = 0,
  quick = { train_limit = 128 },
}
