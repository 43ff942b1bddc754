-- The rate and the augmentation were chosen on held-out images by the two searches for Fashion-MNIST in
-- experiments/tuning.
return preset "tuned/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  translate = 0.04,
  rotate = 0,
  iterations = 25,
  lr_w = 6e-4,
  beta_r = { 2, 0.6, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.06 },
}
