-- The paper as written. It gives no rates, scaling or starting weights. These are starting values from very short
-- trials on held-out images; they learn slowly, and no search has confirmed them.
return preset "released/fcn-mnist" {
  input_mean = 0,
  input_std = 1,
  init = "balanced",
  output = "relu_pass",
  predictions = "live",
  feedback = "transpose",
  readout = "settle",
  optimizer = "sgd",
  lr_y = 0.3,
  lambda_b = 0.001,
  lr_w = 0.1,
  beta_c = 1,
  beta_r = 0.01,
}
