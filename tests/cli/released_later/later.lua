local base = include "easy.lua"
base.beta_r = nil
return study {
  base = base,
  arms = {
    { name = "DBPC", beta_r = 1 },
    { name = "own", rule = "mine.lua", iterations = 4, lr_y = 0.2 },
    { name = "halfway", rule = "mine.lua", iterations = 4, lr_y = 0.2, epochs = 6 },
  },
  test = grid { noise = { 0, 0.2 } },
  metrics = { silent = function(run) return 100 * run:activities(2):eq(0):mean() end },
  report = { summary { metrics = { "accuracy", "silent" } } },
}
