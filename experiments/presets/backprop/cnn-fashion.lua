-- The protocol of tuned/cnn-fashion. No search on held-out images has confirmed the rate.
return preset "backprop/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  translate = 0,
  rotate = 0,
  lr_w = 6e-4,
}
