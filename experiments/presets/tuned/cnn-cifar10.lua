-- Chosen by experiments/tuning/tune_cnn_cifar10.lua, in short trials on held-out images of a JPEG copy. The epochs and
-- the decay were not searched.
return preset "tuned/cnn-mnist" {
  data = "cifar10",
  layers = "conv32 gelu conv64 pool2 gelu res(conv64) gelu conv128 pool2 gelu res(conv128) gelu "
    .. "conv256 pool2 gelu res(conv256) gelu avg fc10",
  activation = "linear", -- it is the image's f too, and centred pixels can be negative
  epochs = 30,
  batch = 64,
  flip = true,
  translate = 0.125,
  rotate = 0,
  input_mean = 0.47,
  input_std = 0.125,
  init_gain = 1.5,
  iterations = 25,
  adam_beta2 = 0.99,
  -- Reconstruction holds down the convolutions' gain, so the last link must supply the outputs' scale.
  lr_w = { 1.5e-3, "...", 4e-2 },
  weight_decay = { 0.1, "...", 0.0025 },
  beta_r = { 0.2, 0.05, 0.02, "...", 0 },
}
