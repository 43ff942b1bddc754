-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return {
  rule = "precision",
  data = "mnist",
  layers = "2*fc128 fc10",
  epochs = 10,
  batch = 64,
  activation = "gelu",
  bias = true,
  init = "uniform",
  iterations = 4,
  lr_y = 0.01,
  variance_floor = 0.1,
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 2e-3,
  weight_decay = { 0.05, 0.3, "..." }, -- with less, the upper weights outgrow lr_y, and inference becomes unstable
}
