-- Do feedback errors cost less accuracy if they come in slowly?
--   dbpc run experiments/examples/rising_feedback.lua
return study {
  base = preset "tuned/fcn-mnist" { predictions = "live", lr_y = 0.2 },
  seeds = 5,
  quick = { epochs = 3, train_limit = 1000, test_limit = 1000, seeds = 3 },
  arms = {
    { name = "none", lambda_b = 0 },
    { name = "constant", lambda_b = 0.02 },
    { name = "rising", lambda_b = by_epoch(function(epoch, epochs) return 0.02 * epoch / epochs end) },
  },
  report = {
    summary { metrics = { "accuracy", "psnr:2" } },
    contrast { against = "constant" },
    curves { y = "accuracy" },
  },
}
