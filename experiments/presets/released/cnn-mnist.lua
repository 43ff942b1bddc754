-- The settings of the authors' released code, with the paper's number of epochs.
return preset "released/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  iterations = 5,
  lr_y = 0.6,
  beta_c = 0.2,
  beta_r = 0.004,
}
