-- Chooses the presets of the MNIST CNN on held-out images. In each stage both rules get as many candidates.
local searches = include "../lib/searches.lua"
local untuned = include "../lib/untuned_cnn.lua" { name = "DBPC", reconstruct_every = 8 }
local backprop = preset "backprop/cnn-mnist" { name = "backprop" }

local above_table4 = searches.accuracy_above_table4("mnist", 2, 6)
local function three_epochs() return { epochs = 3, validation = 10000, test_limit = 100, preview = 100 } end

local short = {
  name = "one epoch of 30,000 images:", score = above_table4,
  trial = { epochs = 1, train_limit = 30000, validation = 5000, test_limit = 100 },
  arms = join(
    cross({ untuned }, grid { lr_w = { 5e-4, 1e-3, 2e-3 }, reconstruction = {
      { name = "weak", beta_r = { 0.5, 0.1, 0.03, 0.03, 0.03, 0.005 } },
      { name = "moderate", beta_r = { 2, 0.3, 0.1, 0.1, 0.1, 0.02 } },
    } }),
    cross({ untuned }, grid { lr_w = { 1e-3, 2e-3 }, reconstruction = {
      { name = "strong", beta_r = { 2, 0.6, 0.3, 0.3, 0.3, 0.06 } },
      { name = "strongest", beta_r = { 2, 1, 1, 1, 1, 0.06 } },
    } }),
    cross({ backprop { translate = 0.1 } },
      grid { lr_w = { 5e-4, 1e-3, 2e-3, 4e-3, 8e-3 }, init = { "he", "balanced" } })
  ),
}

-- Only longer trials show that strong reconstruction keeps the network from fitting its training images. A narrow
-- copy can afford them. Its last convolution is the one in danger, and is held to the real network's figure.
local layers, weak = "conv8 conv16 conv16 conv24 fc10", { 0.5, 0.1, 0.03, 0.03, 0.005 }
local narrow = {
  name = "narrow copy:", score = searches.accuracy_above_table4("mnist", 6, 6, { missing_layers = 1 }),
  trial = three_epochs(),
  arms = join(
    cross({ untuned { layers = layers, lr_w = 2e-3 } }, join(
      { name = "strong", beta_r = { 2, 0.6, 0.3, 0.3, 0.06 } },
      { name = "strong but the top", beta_r = { 2, 0.6, 0.3, 0.3, 0.002 } },
      { name = "weak", beta_r = weak },
      { name = "weak, softmax", beta_r = weak, output = "softmax" },
      cross({
        { name = "weak", beta_r = weak },
        { name = "weak, grey background", beta_r = weak, input_mean = -0.15 },
        { name = "weak, standardised", beta_r = weak, input_mean = 0.1307, input_std = 0.3081 },
        { name = "weak, softmax, lr_w=0.005", beta_r = weak, output = "softmax", lr_w = 5e-3 },
        { name = "weak but the last convolution", beta_r = { 0.5, 0.1, 0.03, 0.2, 0.002 } },
        { name = "weakest first layers", beta_r = { 0.1, 0.03, 0.1, 0.1, 0.002 } },
        { name = "moderate", beta_r = { 0.5, 0.3, 0.1, 0.1, 0.005 } },
      }, grid { translate = { 0.05 } })
    )),
    cross({ backprop { layers = layers, lr_w = 5e-3 } }, join(
      grid { lr_w = { 2e-3, 5e-3, 1e-2 }, translate = { 0.05, 0.1 } },
      grid { weight_decay = { 0, 0.01, 0.2 } },
      grid { init = { "balanced" } },
      { name = "standardised", input_mean = 0.1307, input_std = 0.3081 }
    ))
  ),
}

-- Each rule's two most promising settings, on the real network.
local long = {
  name = "real network:", score = above_table4, trial = three_epochs(),
  arms = join(
    cross({ untuned { translate = 0.05 } }, {
      { name = "softmax", output = "softmax", lr_w = 3e-3, beta_r = { 0.5, 0.1, 0.05, 0.05, 0.03, 0.005 } },
      { name = "relu_pass", lr_w = 1e-3, beta_r = { 0.5, 0.3, 0.1, 0.1, 0.1, 0.005 } },
    }),
    cross({ backprop }, grid { lr_w = { 4e-3, 1e-2 } })
  ),
}

return tune(searches.in_stages {
  title = "Tuning the MNIST CNN", by = "rule", quick = { epochs = 1, train_limit = 1000 },
  short, narrow, long,
})
