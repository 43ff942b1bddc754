-- The paper as written. It gives no rates: these learn, but no search has optimised them.
return preset "released/fcn-mnist" {
  predictions = "live",
  feedback = "transpose",
  readout = "settle",
  optimizer = "sgd",
  lr_y = 0.1,
  lambda_b = 0.01,
  lr_w = 0.02,
  beta_c = 1,
  beta_r = 0.01,
}
