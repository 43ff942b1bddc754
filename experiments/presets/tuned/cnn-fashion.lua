-- Chosen on held-out images by experiments/tuning/tune_cnn_fashion.lua.
return preset "tuned/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  translate = 0.04,
  rotate = 0,
  iterations = 25,
  lr_w = 1.2e-3,
  beta_r = { 1, 0.4, 0.2, 0.15, "...", 0.005 },
}
