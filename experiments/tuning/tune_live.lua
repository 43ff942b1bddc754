-- DBPC with live predictions and feedback errors, on Table I's networks. Every candidate has the three cures, and the
-- fewest iterations that carry the label's error to the first link.
local searches = include "../lib/searches.lua"

local live = {
  predictions = "live", readout = "settle", lambda_b = { 0.1, "...", 0 }, contrastive = true, stabilise = true,
}

local fcn = preset "tuned/fcn-mnist"(live) {
  name = "FCN", iterations = 3, output = "linear", lr_y = { 0.1, 0.05, 0.02, 0.02 }, beta_r = { 0.5, 0.1, 0.1, 0 },
}
local dense = {
  name = "4 epochs:", trial = { epochs = 4, validation = 5000 },
  score = searches.accuracy_above_table4("mnist", 2, 4, { method = "DBPC-FCN" }),
  arms = cross({ fcn }, {
    { lr_w = 5e-4 },
    { lr_w = 5e-4, lr_y = { 0.03, 0.03, 0.001, 0.001 }, lambda_f = { 1, "...", 50 }, weight_decay = 0.1 },
    { lr_w = 5e-4, lr_y = { 0.1, 0.1, 0.001, 0.001 }, lambda_f = { 1, "...", 50 }, weight_decay = 0.1,
      beta_r = { 0.5, 0.05, 0.05, 0 } },
  }),
}

return tune(searches.in_stages {
  title = "Tuning live DBPC", by = "layers", quick = { epochs = 1, train_limit = 128, validation = 128 },
  dense,
})
