return study {
  base = { data = "easy", layers = "fc8 fc4", output = "linear", epochs = 4, batch = 4, lr_w = 0.01, threads = 1 },
  arms = { { name = "own", rule = "mine.lua", iterations = 4, lr_y = 0.2 } }, seeds = 2, bands = { seeds = 6 },
}
