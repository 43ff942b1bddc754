-- A Monte Carlo PC that trains in about a minute. The PCX benchmark's has 4*fc256, 1,000 iterations, batches of 900 and
-- 100 epochs, which is about 1,800 times the work. We chose these settings by the look of the samples.
return {
  rule = "mcpc",
  data = "mnist",
  layers = "fc128 fc64 fc16",
  epochs = 4,
  batch = 50,
  init = "uniform",
  init_bias = "uniform",
  iterations = 50,
  lr_y = 0.04,
  momentum_y = 0.9,
  pixel_variance = 0.8,
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 0.01,
  weight_decay = 1e-3,
}
