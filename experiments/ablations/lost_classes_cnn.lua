-- As lost_classes.lua, for the released MNIST CNN. runs.csv shows which seeds keep all ten output units alive on
-- training images.
return study {
  title = "Classes lost by the released MNIST CNN",
  base = preset "released/cnn-mnist" {
    probes = "dead", reduced = { epochs = 1, train_limit = 3200, test_limit = 500 },
  },
  seeds = 10,
  quick = { train_limit = 320, test_limit = 100, seeds = 2 },
  arms = { { name = "released/cnn-mnist" } },
  report = { summary { metrics = { "accuracy", "dead:7" } } },
}
