-- Random search on held-out training images. Poor candidates stop early, and the winner runs on fresh seeds.
--   dbpc run experiments/examples/tune.lua
return tune {
  base = preset "tuned/fcn-mnist" {
    -- A function derives one setting from the others.
    warmup = function(settings) return 3200 // settings.batch end,
  },
  arms = search { count = 9, lr_w = log_range(1e-4, 1e-2), batch = { 32, 64, 128 } },
  validation = 5000,
  rungs = { 1, 2 },
  keep = 1 / 3,
  seeds = 3,
  quick = { epochs = 3, train_limit = 4000, test_limit = 1000 },
}
