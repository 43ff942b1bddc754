-- After tune_equations.lua, whose best candidates had its highest lr_w and its lowest lambda_b: higher rates, and
-- gentler inference to bear them.
local base = { iterations = 5, lambda_b = 1e-4, input_mean = 0, input_std = 1 }
local fcn = preset "equations/fcn-mnist"(base) { name = "FCN", train_limit = 6000, init = "balanced", beta_r = 0.01 }
local cnn = preset "equations/cnn-mnist"(base) { name = "CNN", train_limit = 800, init = "xavier", beta_r = 1e-3 }

return tune {
  title = "Tuning the paper's equations at higher rates",
  arms = join(
    cross({ fcn }, grid { lr_w = { 0.3, 0.6, 1, 2 }, lr_y = { 0.03, 0.1, 0.2 } }),
    cross({ cnn }, grid { lr_w = { 0.1, 0.2, 0.4 }, lr_y = { 0.1, 0.2 } })
  ),
  by = "layers",
  score = include "accuracy_and_psnr.lua",
  validation = 500,
  trial = { epochs = 3, seeds = 1, test_limit = 32 },
  rungs = { 1 },
  keep = 1 / 3,
  seeds = 0,
  quick = { train_limit = 128 },
}
