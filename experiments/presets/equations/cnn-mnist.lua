-- The paper as written. Chosen on held-out images by two stages of experiments/tuning/tune_equations.lua,
-- whose trials are very short.
return preset "equations/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  input_mean = 0,
  input_std = 1,
  init = "xavier",
  iterations = 5,
  lr_y = 0.1,
  lr_w = 0.1,
  beta_r = 1e-3,
}
