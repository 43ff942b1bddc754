-- The paper's network, with the settings of a reimplementation, and a smaller batch and a higher rate that did far
-- better on held-out images. The authors' notebook has alpha_down = 1e-4, which favours classifying.
return {
  rule = "bpc",
  data = "mnist",
  layers = "fc256 fc256 fc10",
  epochs = 25,
  batch = 64,
  input_mean = 0.5,
  input_std = 0.5,
  activation = "leaky",
  bias = true,
  init = "xavier",
  iterations = 8,
  test_iterations = 100,
  lr_y = 0.01,
  alpha_up = 1,
  alpha_down = 0.01,
  readout = "settle",
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 1e-3,
  weight_decay = 5e-3,
}
