-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return {
  rule = "ep",
  data = "mnist",
  layers = "2*fc128 fc10",
  epochs = 10,
  batch = 64,
  activation = "relu",
  bias = true,
  init = "uniform",
  init_gain = 0.5,
  iterations = 4,
  nudged_iterations = 2,
  nudge = 0.2,
  optimizer = "adam",
  schedule = "cosine",
  lr_w = { 4e-3, 2e-4, "..." }, -- large weights between free layers would leave no equilibrium
}
