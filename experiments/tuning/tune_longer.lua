-- How far do the tuned CNNs go with three times the epochs? Both rules try the same ways to overfit less, on
-- held-out images, and each winner then trains on all of them. Full scale takes a quarter of an hour on an H100.
local searches = include "../lib/searches.lua"

local function with_dropout(base, changes)
  return base(changes) { layers = (base.layers:gsub("fc10", "drop0.5 fc10")) }
end

local function candidates(rule, data, augmentation)
  local name = ("%s/cnn-%s"):format(rule, data)
  local base = preset(name) { epochs = 30 }
  local augmented, decay = base(augmentation), rule == "tuned" and 0.05 or 0.2
  return {
    base { name = name },
    augmented { name = name .. ", more augmentation" },
    augmented { name = name .. ", more augmentation and decay", weight_decay = decay },
    with_dropout(augmented, { name = name .. ", more augmentation, dropout" }),
    with_dropout(augmented, { name = name .. ", all three", weight_decay = decay }),
  }
end

local mnist, fashion = { translate = 0.1 }, { translate = 0.07, flip = true }
local scores = {
  mnist = searches.accuracy_above_table4("mnist", 2, 6),
  fashion = searches.accuracy_above_table4("fashion", 2, 10),
}

return tune {
  title = "The tuned CNNs, trained for longer",
  arms = join(
    candidates("tuned", "mnist", mnist), candidates("backprop", "mnist", mnist),
    candidates("tuned", "fashion", fashion), candidates("backprop", "fashion", fashion)
  ),
  by = { "data", "rule" },
  validation = 10000,
  trial = { epochs = 15, test_limit = 32, preview = 100 },
  rungs = {},
  score = function(metric, settings) return scores[settings.data](metric, settings) end,
  seeds = 3,
  report = { summary {} },
  quick = { epochs = 1, train_limit = 320, test_limit = 100, validation = 200, seeds = 1 },
}
