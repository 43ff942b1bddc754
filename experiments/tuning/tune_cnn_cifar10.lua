-- Chooses the presets of CIFAR-10 on held-out images; cifar10.lua says how to use a JPEG copy. In each stage both rules
-- get as many candidates. Each preset is the most accurate wide one whose convolutions all reconstruct above black.
local source = include "../lib/cifar10_source.lua"

local start = {
  data = "cifar10", batch = 64, flip = true, translate = 0.125, rotate = 0, init = "he", lr_w = 1.5e-3,
  weight_decay = 0.05, epochs = 2, validation = 5000, test_limit = 32, preview = 32,
}
local dbpc, backprop = preset "tuned/cnn-mnist"(start) { iterations = 25 }, preset "backprop/cnn-mnist"(start)

local function named(name) return { name = source.marked(name) } end

local narrow = { layers = "conv32 conv32 pool2 conv64 conv64 pool2 conv128 conv128 pool2 fc10", seeds = { 1001 } }
local standardised = { input_mean = 0.47, input_std = 0.25 }
local moderate = { beta_r = { 0.5, 0.1, 0.05, 0.03, "...", 0.005 } }
local weak = { beta_r = { 0.1, 0.02, 0.01, "...", 0.002 } }

local narrow_stage = {
  dbpc(narrow)(moderate)(named "Narrow DBPC"),
  dbpc(narrow)(weak)(named "Narrow DBPC, weak beta_r"),
  dbpc(narrow)(weak)(standardised)(named "Narrow DBPC, weak beta_r, standardised"),
  dbpc(narrow)(weak)(standardised) { lr_w = 7e-4 } (named "Narrow DBPC, weak beta_r, standardised, lr_w=0.0007"),
  backprop(narrow)(named "Narrow backprop"),
  backprop(narrow)(standardised)(named "Narrow backprop, standardised"),
  backprop(narrow)(standardised) { lr_w = 3e-3 } (named "Narrow backprop, standardised, lr_w=0.003"),
  backprop(narrow)(standardised) { lr_w = 7e-4 } (named "Narrow backprop, standardised, lr_w=0.0007"),
}

-- DBPC's candidates also chose the network, and backpropagation's all have the one that won.
local paired = "conv32 conv64 pool2 conv96 conv96 pool2 conv192 conv192 pool2 conv256 avg fc10"
local doubling = "conv32 conv64 pool2 conv64 conv128 pool2 conv128 conv256 pool2 conv256 avg fc10"
local skips = doubling:gsub("pool2 (conv%d+)", "pool2 res(%1)")

local function linear_image(layers)
  return { layers = layers:gsub(" ([acr])", " gelu %1"), activation = "linear" }
end

-- The last link gets a rate of its own. Decay is multiplied by the rate, so it is lowered to match.
local function fast_top(lr_w, top)
  return { lr_w = { lr_w, "...", top }, weight_decay = { 0.1, "...", 1e-4 / top } }
end

local strong = { beta_r = { 2, 1, 0.5, "...", 0.002 } }
local balanced = { init = "balanced", init_gain = 1.5 }
local centred = { input_mean = 0.47, input_std = 0.125, adam_beta2 = 0.99 }
local slow = { beta_r = { 0.5, 0.1, 0.03, "...", 0.002 }, lr_w = 1e-3 }

local wide = dbpc { layers = paired, activation = "gelu", weight_decay = 0.1 }
local function centred_dbpc(layers) return wide(balanced)(centred)(linear_image(layers)) end
local wide_backprop = backprop(linear_image(skips)) { weight_decay = 0.1, adam_beta2 = 0.99 }
local centred_backprop = wide_backprop(balanced)(centred)

local wide_stage = {
  wide(moderate) { activation = "relu", init = "balanced" } (named "DBPC, ReLU, balanced"),
  wide(moderate)(named "DBPC"),
  wide(strong)(named "DBPC, strong beta_r"),
  wide(strong) { layers = (paired:gsub("pool", "mean")) } (named "DBPC, strong beta_r, mean pooling"),
  wide { activation = "leaky", beta_r = { 1, 0.3, 0.2, 0.1, "...", 0.002 } } (named "DBPC, leaky ReLU"),
  wide(balanced) { input_std = 0.25, beta_r = { 0.5, 0.2, 0.2, 0.1, "...", 0.002 } } (named "DBPC, balanced"),
  centred_dbpc(paired) { beta_r = { 0.5, 0.3, 0.2, 0.1, "...", 0.002 } } (named "DBPC, centred"),
  centred_dbpc(doubling) { beta_r = { 0.5, 0.2, 0.1, "...", 0.002 }, lr_w = 2e-3 }
    (named "DBPC, centred, doubling channels, lr_w=0.002"),
  centred_dbpc(doubling)(slow)(named "DBPC, centred, doubling channels, lr_w=0.001"),
  centred_dbpc(doubling)(fast_top(1.5e-3, 2e-2)) { beta_r = { 0.5, 0.1, 0.05, "...", 0 } }
    (named "DBPC, centred, doubling channels, fast top"),
  centred_dbpc(skips)(slow)(named "DBPC, centred, skips, lr_w=0.001"),
  centred_dbpc(skips)(fast_top(1.5e-3, 4e-2)) { beta_r = { 0.2, 0.05, 0.02, "...", 0 } }
    (named "DBPC, centred, skips, fast top"),

  wide_backprop(named "Backprop"),
  wide_backprop { lr_w = 3e-3 } (named "Backprop, lr_w=0.003"),
  wide_backprop(standardised)(named "Backprop, standardised"),
  wide_backprop(standardised) { lr_w = 3e-3 } (named "Backprop, standardised, lr_w=0.003"),
  wide_backprop(standardised)(fast_top(1.5e-3, 2e-2))(named "Backprop, standardised, fast top"),
  wide_backprop(standardised)(balanced)(fast_top(1.5e-3, 4e-2))
    (named "Backprop, standardised, balanced, fast top"),
  centred_backprop(named "Backprop, centred"),
  centred_backprop { lr_w = 3e-3 } (named "Backprop, centred, lr_w=0.003"),
  centred_backprop(fast_top(1.5e-3, 4e-2))(named "Backprop, centred, fast top"),
  centred_backprop(fast_top(1.5e-3, 1e-2))(named "Backprop, centred, top at 0.01"),
  centred_backprop(fast_top(7e-4, 4e-2))(named "Backprop, centred, fast top, lr_w=0.0007"),
  centred_backprop(fast_top(3e-3, 4e-2))(named "Backprop, centred, fast top, lr_w=0.003"),
}

return study {
  title = "Tuning the CNN for CIFAR-10, on held-out training images",
  arms = join(narrow_stage, wide_stage),
  quick = { epochs = 1, train_limit = 1000 },
  report = {
    summary { name = "tuning", split = "validation", metrics = { "accuracy", "psnr" }, rows = "arm", best = false },
  },
}
