return study {
  base = include "easy.lua",
  seeds = 2,
  arms = { { name = "done" }, { name = "halfway", epochs = 6, seeds = 1 } },
  test = grid { noise = { 0, 0.2 } },
  report = { summary {} },
}
