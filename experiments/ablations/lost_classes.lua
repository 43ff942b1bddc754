-- A ReLU output unit that is off for all its own images gets no error, and its class is lost. How often does that
-- happen with the released settings? It is decided within the first few hundred batches.
return study {
  title = "Classes lost by the released FCN",
  base = preset "released/fcn-mnist" {
    probes = "dead", reduced = { epochs = 1, train_limit = 16000, test_limit = 2000 },
  },
  seeds = 10,
  quick = { train_limit = 2000, seeds = 2 },
  arms = grid { output = { "relu", "relu_pass" } },
  report = {
    summary { metrics = { "accuracy", "dead:5" } },
    contrast { against = { output = "relu" } },
    lines { x = "output", y = "accuracy" },
  },
}
