-- The paper as written. Chosen on held-out images by two stages of experiments/tuning/tune_equations.lua,
-- whose trials are very short.
return preset "released/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  input_mean = 0,
  input_std = 1,
  init = "xavier",
  output = "relu_pass",
  predictions = "live",
  feedback = "transpose",
  readout = "settle",
  iterations = 5,
  lr_y = 0.1,
  lambda_b = 1e-4,
  optimizer = "sgd",
  lr_w = 0.1,
  beta_c = 1,
  beta_r = 1e-3,
}
