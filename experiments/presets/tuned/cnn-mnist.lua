-- The rate and beta_r were chosen on held-out images by experiments/tuning/tune_cnn_mnist.lua.
return preset "tuned/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  epochs = 10,
  batch = 32,
  iterations = 5,
  lr_y = 0.6,
  lr_w = 1e-3,
  warmup = 100,
  beta_r = { 2, 0.6, 0.3, 0.3, 0.3, 0.06 },
  reconstruct_every = 8,
}
