-- The protocol of tuned/cnn-mnist. The rate and the starting weights were chosen on held-out images by the same search.
return preset "backprop/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  epochs = 10,
  batch = 32,
  translate = 0.05,
  lr_w = 4e-3,
  warmup = 100,
}
