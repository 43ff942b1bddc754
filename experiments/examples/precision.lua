-- A precision for each layer: lambda_f weighs each link's errors in inference, and beta_c its gradient.
--   dbpc run experiments/examples/precision.lua
local precision = by_layer(function(l, L, s) return s.ratio ^ (L - l) end) -- 1 at the output

return study {
  base = preset "tuned/fcn-mnist" { predictions = "live", lr_y = 0.2, lambda_f = precision, beta_c = precision },
  seeds = 5,
  quick = { epochs = 1, train_limit = 2000, test_limit = 1000, seeds = 3 },
  arms = grid { ratio = { 0.25, 0.5, 1, 1.5 } },
  report = {
    lines { x = "ratio", y = "accuracy" },
    contrast { against = { ratio = 1 } },
  },
}
