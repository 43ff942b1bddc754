-- DBPC with live predictions and feedback errors, on Table I's networks. Every candidate has the three cures, and the
-- fewest iterations that carry the label's error to the first link.
local searches = include "../lib/searches.lua"

local live = {
  predictions = "live", readout = "settle", lambda_b = { 0.1, "...", 0 }, contrastive = true, stabilise = true,
}

---The last hidden layer moves at the rate 0.001, so that feedback errors hardly change the answer. The label's error
---gets the weight `label`, to move that layer all the same.
local function steady_top(label, changes)
  changes.lr_y[#changes.lr_y + 1], changes.lr_y[#changes.lr_y + 2] = 0.001, 0.001
  changes.lambda_f = { 1, "...", label }
  return changes
end

local fcn = preset "tuned/fcn-mnist"(live) {
  name = "FCN", iterations = 3, output = "linear", beta_r = { 0.5, 0.1, 0.1, 0 },
}
local dense = {
  name = "4 epochs:", trial = { epochs = 4, validation = 5000 },
  score = searches.accuracy_above_table4("mnist", 2, 4, { method = "DBPC-FCN" }),
  arms = cross({ fcn }, {
    { lr_y = { 0.1, 0.05, 0.02, 0.02 } },
    steady_top(50, { lr_y = { 0.03, 0.03 }, weight_decay = 0.1 }),
    steady_top(50, { lr_y = { 0.1, 0.1 }, weight_decay = 0.1, beta_r = { 0.5, 0.05, 0.05, 0 } }),
    steady_top(20, { lr_y = { 0.1, 0.02 }, weight_decay = 0.1, beta_r = { 0.5, 0.05, 0.1, 0 }, lr_w = 1e-3 }),
  }),
}

-- In those, the faster rate did worse and let the weights grow more. So: a slower one, at full length.
local long = {
  name = "20 epochs:", trial = { epochs = 20, validation = 5000 }, score = dense.score,
  arms = cross({ fcn { lr_w = 3e-4 } }, { steady_top(50, { lr_y = { 0.03, 0.03 }, weight_decay = 0.1 }) }),
}

-- That one stopped improving as its weights grew. So: hold them down.
local held_down = {
  name = "6 epochs:", trial = { epochs = 6, validation = 5000 }, score = dense.score,
  arms = cross({ fcn { beta_r = { 0.5, 0.05, 0.1, 0 } } }, {
    steady_top(25, { lr_y = { 0.1, 0.05 }, weight_decay = 1, lr_w = 3e-4 }),
    steady_top(10, { lr_y = { 0.1, 0.05 }, weight_decay = 2, lr_w = 3e-4 }),
    steady_top(50, { lr_y = { 0.03, 0.03 }, weight_decay = 0.5, lr_w = 3e-4, beta_r = { 0.7, 0.03, 0.1, 0 } }),
    steady_top(100, { lr_y = { 0.05, 0.01 }, weight_decay = 0.5, lr_w = 3e-4, beta_r = { 0.7, 0.03, 0.1, 0 } }),
  }),
}

local cnn = preset "tuned/cnn-mnist"(live) { name = "CNN", beta_r = { 0.5, 0.2, 0.1, 0.1, 0.1, 0 }, lr_w = 2e-3 }
local convolutional = {
  name = "6,400 images:", trial = { epochs = 1, train_limit = 6400, validation = 1000, warmup = 20 },
  score = searches.accuracy_above_table4("mnist", 2, 6),
  arms = cross({ cnn }, {
    steady_top(30, { lr_y = { 0.2, 0.15, 0.1, 0.05 } }),
    steady_top(100, { lr_y = { 0.2, 0.1, 0.05, 0.03 }, output = "linear" }),
    steady_top(30, {
      lr_y = { 0.2, 0.15, 0.1, 0.05 }, reconstruct_every = 1, beta_r = { 0.3, 0.1, 0.1, 0.05, 0.03, 0 },
    }),
  }),
}

return tune(searches.in_stages {
  title = "Tuning live DBPC", by = "layers", quick = { epochs = 1, train_limit = 64, validation = 64 },
  dense, long, held_down, convolutional,
})
