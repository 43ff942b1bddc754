-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return {
  rule = "dtp",
  data = "mnist",
  layers = "2*fc128 fc10",
  epochs = 10,
  batch = 64,
  activation = "tanh",
  bias = true,
  init = "orthogonal",
  target_step = 0.1,
  inverse_noise = 0.3,
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 3e-3,
}
