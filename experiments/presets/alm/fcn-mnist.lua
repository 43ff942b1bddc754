-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return preset "fa/fcn-mnist" {
  rule = "alm",
  activation = "gelu",
  iterations = 6,
  lr_y = 0.01,
  lr_w = 2e-3,
  weight_decay = { 0.05, 0.3, "..." }, -- with less, the upper weights outgrow lr_y, and inference becomes unstable
}
