-- Starting values from short trials. No search on held-out images has confirmed them.
return preset "tuned/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  translate = 0,
  rotate = 0,
  iterations = 25,
  lr_w = 6e-4,
  beta_r = { 2, 0.3, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.02 },
}
