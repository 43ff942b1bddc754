-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
-- The presets of nine other rules start from this one.
return {
  rule = "fa",
  data = "mnist",
  layers = "2*fc128 fc10",
  epochs = 10,
  batch = 64,
  bias = true,
  init = "uniform",
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 3e-3,
}
