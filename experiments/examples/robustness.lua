-- Trains each arm once with probes on, then measures its stored weights on noisy images.
--   dbpc run experiments/examples/robustness.lua
return study {
  base = preset "tuned/fcn-mnist" { probes = "energy angle dead" },
  seeds = 3,
  quick = { epochs = 1, train_limit = 6000, test_limit = 1000 },
  arms = {
    { name = "shared weights", feedback = "transpose" },
    { name = "separate weights", feedback = "untied" },
  },
  test = grid { noise = { 0, 0.1, 0.2, 0.4 } },
  report = {
    lines { x = "noise", y = "accuracy", by = "name" },
    contrast { against = { feedback = "transpose" } },
    lines { x = "layer", y = "dead", where = { noise = 0 } },
    lines { x = "step", y = "energy_up:4", where = { noise = 0 } },
    reconstructions {},
  },
}
