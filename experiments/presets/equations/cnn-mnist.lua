-- The paper as written. It gives no rates: these learn, but no search has optimised them.
return preset "equations/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  iterations = 5,
  lr_w = 0.002,
  beta_r = 0.001,
}
