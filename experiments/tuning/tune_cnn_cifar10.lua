-- Chooses the presets of CIFAR-10 on held-out images; cifar10.lua says how to use a JPEG copy. Each rule gets four
-- candidates, on a narrow network.
local source = include "../lib/cifar10_source.lua"

local narrow = { layers = "conv32 conv32 pool2 conv64 conv64 pool2 conv128 conv128 pool2 fc10", weight_decay = 0.05 }
local plain, standardised = { input_mean = 0, input_std = 1 }, { input_mean = 0.47, input_std = 0.25 }
local strong = { beta_r = { 0.5, 0.1, 0.05, 0.03, "...", 0.005 } }
local weak = { beta_r = { 0.1, 0.02, 0.01, "...", 0.002 } }

local dbpc, backprop = preset "tuned/cnn-cifar10"(narrow), preset "backprop/cnn-cifar10"(narrow)

local function candidate(name, arm, lr_w)
  return arm { name = source.marked(("%s, lr_w=%g"):format(name, lr_w)), lr_w = lr_w }
end

return tune {
  title = "Tuning the CNN for CIFAR-10",
  arms = {
    candidate("DBPC", dbpc(plain)(strong), 1.5e-3),
    candidate("DBPC, weak beta_r", dbpc(plain)(weak), 1.5e-3),
    candidate("DBPC, weak beta_r, standardised", dbpc(standardised)(weak), 1.5e-3),
    candidate("DBPC, weak beta_r, standardised", dbpc(standardised)(weak), 7e-4),
    candidate("backprop", backprop(plain), 1.5e-3),
    candidate("backprop, standardised", backprop(standardised), 3e-3),
    candidate("backprop, standardised", backprop(standardised), 1.5e-3),
    candidate("backprop, standardised", backprop(standardised), 7e-4),
  },
  by = "rule",
  validation = 5000,
  trial = { epochs = 2, seeds = 1, test_limit = 32, preview = 32 },
  rungs = {},
  seeds = 0,
  quick = { epochs = 1, train_limit = 1000 },
}
