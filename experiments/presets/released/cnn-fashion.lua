-- The settings of the authors' released code, which standardises Fashion-MNIST with MNIST's statistics.
return preset "released/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  epochs = 100,
  batch = 64,
  iterations = 25,
  beta_c = 1,
  beta_r = 0.04,
}
