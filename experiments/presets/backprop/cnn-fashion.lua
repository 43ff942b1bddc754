-- The protocol of tuned/cnn-fashion, with the rate and the augmentation chosen by the same search.
return preset "backprop/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  translate = 0.04,
  rotate = 0,
  lr_w = 2.4e-3,
}
