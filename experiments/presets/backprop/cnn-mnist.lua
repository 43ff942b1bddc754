-- The protocol of tuned/cnn-mnist. No search on held-out images has confirmed the rate.
return preset "backprop/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  epochs = 12,
  batch = 32,
  lr_w = 1e-3,
  warmup = 100,
}
