-- The paper gives no rates. These searches look for ones at which its equations learn well, with feedback errors
-- and reconstruction both switched on.
local function candidates(network, count, lr_w, beta_r)
  return cross({ network }, search {
    count = count,
    lr_w = lr_w,
    beta_r = beta_r,
    lr_y = { 0.1, 0.3, 0.5 },
    lambda_b = { 1e-4, 1e-3, 1e-2 },
    init = { "balanced", "xavier" },
  })
end

return tune {
  title = "Tuning the paper's equations",
  base = { iterations = 5, input_mean = 0, input_std = 1 },
  arms = join(
    candidates(preset "equations/fcn-mnist" { train_limit = 6000 }, 16, { 0.03, 0.1, 0.3 }, { 1e-3, 1e-2 }),
    candidates(preset "equations/cnn-mnist" { train_limit = 800 }, 8, { 0.01, 0.03, 0.1 }, { 1e-4, 1e-3 })
  ),
  by = "layers",
  score = include "accuracy_and_psnr.lua",
  validation = 500,
  trial = { epochs = 3, seeds = 1, test_limit = 32 },
  rungs = { 1 },
  keep = 1 / 4,
  seeds = 0,
  quick = { train_limit = 128 },
}
