-- The study behind trials.png and ranking.png, which are its PNG files at two fifths of their size.
return tune {
  base = { layers = "fc64 fc10", epochs = 3, train_limit = 2000, test_limit = 1000 },
  arms = grid { rule = { "dbpc", "backprop", "pc", "ipc" }, lr_w = { 3e-4, 1e-3, 3e-3, 1e-2, 3e-2 } },
  by = "rule", validation = 1000, seeds = 3,
  report = { summary {}, ranking { metrics = { "accuracy" }, time = true } },
}
