return preset "decoder/fcn-mnist" {
  data = "fashion", lr_y = 0.01191, momentum_y = 0.45, lr_w = 5.15e-4, weight_decay = 7.3821e-5,
}
