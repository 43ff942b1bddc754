-- Starting values from short trials. No search on held-out images has confirmed them.
return preset "tuned/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  epochs = 12,
  batch = 32,
  iterations = 5,
  lr_y = 0.6,
  lr_w = 1e-3,
  warmup = 100,
  beta_r = { 2, 0.3, 0.1, 0.1, 0.1, 0.02 },
}
