-- The paper's equations: live predictions, one phase, SGD and settling at test time. It gives no rates, scaling or
-- starting weights. These were chosen on held-out images by experiments/tuning/tune_equations.lua.
return preset "released/fcn-mnist" {
  input_mean = 0,
  input_std = 1,
  init = "balanced",
  output = "linear",
  predictions = "live",
  feedback = "transpose",
  readout = "settle",
  iterations = 3,
  lr_y = 0.1,
  stabilise = true,
  lambda_b = { 1e-5, "...", 0 },
  optimizer = "sgd",
  schedule = "cosine",
  lr_w = { 100, 6, 0.4, 0.05 }, -- the label's error shrinks by about this much on its way down
  beta_c = 1,
  beta_r = { 1e-5, "...", 0 },
}
