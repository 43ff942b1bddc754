-- How many iterations does DBPC need, with and without feedback errors?
--   dbpc run experiments/examples/sweep.lua --jobs 2
return study {
  base = preset "tuned/fcn-mnist" { predictions = "live" },
  seeds = 5,
  quick = { epochs = 2, train_limit = 2000, test_limit = 1000, seeds = 3 },
  arms = grid { iterations = { 3, 5, 10 }, lambda_b = { 0, 0.1 } },
  report = {
    summary { metrics = { "accuracy", "psnr:2" } },
    contrast { against = { iterations = 10, lambda_b = 0 } },
    lines { x = "iterations", y = "accuracy", by = "lambda_b" },
    heatmap { x = "iterations", y = "lambda_b", value = "accuracy" },
    tradeoff { x = "psnr:2", y = "accuracy", by = "lambda_b" },
    curves { y = "accuracy" },
  },
}
