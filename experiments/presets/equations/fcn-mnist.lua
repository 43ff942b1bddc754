-- The paper as written. It gives no rates, scaling or starting weights. These were chosen on held-out images by
-- experiments/tuning/tune_equations.lua, whose longest trials have three epochs.
return preset "released/fcn-mnist" {
  init = "balanced",
  output = "relu_pass",
  predictions = "live",
  feedback = "transpose",
  readout = "settle",
  optimizer = "sgd",
  lr_y = 0.05,
  lambda_b = 1e-4,
  lr_w = 0.3,
  beta_c = 1,
  beta_r = 1e-4,
}
