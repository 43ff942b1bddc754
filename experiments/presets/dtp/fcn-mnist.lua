-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return preset "fa/fcn-mnist" {
  rule = "dtp",
  activation = "tanh",
  init = "orthogonal",
  target_step = 0.1,
  inverse_noise = 0.3,
}
