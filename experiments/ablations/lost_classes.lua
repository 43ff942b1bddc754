-- A ReLU output unit that is off for all its own images gets no error, and its class is lost. How many of ten seeds
-- of the released settings keep every class, and what do they score? The seeds fall into groups, so none is averaged.
local function of_ten_seeds(network, name, reduced)
  return preset("released/" .. network) {
    name = name, probes = "dead", seeds = 10, reduced = reduced,
    quick = { epochs = 1, train_limit = (reduced.train_limit or 40000) // 10, test_limit = 100, seeds = 2 },
  }
end

local short = grid {
  network = {
    of_ten_seeds("fcn-mnist", "FCN, early", { epochs = 1, train_limit = 16000, test_limit = 2000 }),
    of_ten_seeds("fcn-mnist", "FCN, 3 epochs", { epochs = 3 }),
    of_ten_seeds("cnn-mnist", "CNN, early", { epochs = 1, train_limit = 3200, test_limit = 500 }),
  },
  output = { "relu", "relu_pass" },
}

-- Does a lost class come back, and what does a seed reach that keeps all ten? Seed 9 of the CNN was chosen for that.
local function long(network, name, changes)
  return preset("released/" .. network) { name = name, quick = false } (changes)
end

local followed = {
  long("fcn-mnist", "FCN", { seeds = 3 }),
  long("cnn-mnist", "CNN, seed 1", { seeds = 1, reduced = { epochs = 1 } }),
  long("cnn-mnist", "CNN, chosen seed 9", { seeds = { 9 } }),
  long("cnn-fashion", "Fashion CNN, seed 1", { seeds = 1, reduced = { epochs = 15 } }),
}

local function by_seed(name, network, dead_outputs)
  return summary {
    name = name, where = { network = network }, metrics = { "accuracy", dead_outputs }, apart = true, best = false,
  }
end

local is_short, is_followed = { probes = "dead" }, { probes = "" }

return study {
  title = "Classes lost by the released settings",
  arms = join(short, followed),
  report = {
    style { labels = { ["output=relu"] = "released", ["output=relu_pass"] = "unmasked", output = "Settings" } },
    by_seed("fcn-early", "FCN, early", "dead:5"),
    by_seed("fcn", "FCN, 3 epochs", "dead:5"),
    by_seed("cnn-early", "CNN, early", "dead:7"),
    lines {
      name = "seeds", where = is_short, x = "output", y = "accuracy", apart = true, panels = "network",
      panel_columns = 3,
    },
    scale == "full" and curves { name = "followed", where = is_followed, apart = true } or nil,
  },
}
