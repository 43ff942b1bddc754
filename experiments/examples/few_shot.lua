-- Accuracy against the number of training images of each class. Each seed draws its own, the same for every rule.
--   dbpc run experiments/examples/few_shot.lua
return study {
  base = {
    -- About as many updates for every size.
    epochs = function(s) return math.max(1, s.images // (10 * s.per_class)) end,
    images = 20000,
    batch = 10,
  },
  seeds = 5,
  quick = { images = 3000, test_limit = 1000, preview = 10, seeds = 3 },
  arms = grid {
    method = { preset "tuned/fcn-mnist", preset "backprop/fcn-mnist" },
    per_class = { 5, 20, 100 },
  },
  report = { lines { x = "per_class", y = "accuracy", by = "method", log_x = true } },
}
