-- The rate, beta_r and the input's scale were chosen by experiments/tuning/tune_cnn_cifar10.lua, in short trials of a
-- narrower network on held-out images of a JPEG copy. The width, the epochs and the decay were not searched.
-- That search scored accuracy alone, and these settings reconstruct poorly.
return preset "tuned/cnn-mnist" {
  data = "cifar10",
  layers = "conv32 conv32 pool2 conv96 conv96 pool2 conv192 conv192 pool2 fc10",
  epochs = 30,
  batch = 64,
  flip = true,
  translate = 0.125,
  rotate = 0,
  init = "he",
  iterations = 25,
  lr_w = 1.5e-3,
  weight_decay = 0.05,
  beta_r = { 0.1, 0.02, 0.01, "...", 0.002 },
}
