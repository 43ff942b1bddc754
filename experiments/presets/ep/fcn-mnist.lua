-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return preset "fa/fcn-mnist" {
  rule = "ep",
  activation = "relu",
  init_gain = 0.5,
  iterations = 4,
  nudged_iterations = 2,
  nudge = 0.2,
  lr_w = { 4e-3, 2e-4, "..." }, -- large weights between free layers would leave no equilibrium
}
