-- The paper as written, with starting values like those of equations/fcn-mnist.
return preset "equations/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  iterations = 5,
  lr_y = 0.5,
  lr_w = 0.01,
  beta_r = 0.001,
}
