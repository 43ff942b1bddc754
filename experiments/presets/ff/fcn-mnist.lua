-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return {
  rule = "ff",
  data = "mnist",
  layers = "2*fc128 fc10",
  epochs = 10,
  batch = 64,
  bias = true,
  init = "uniform",
  threshold = 0.2,
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 1e-3,
}
