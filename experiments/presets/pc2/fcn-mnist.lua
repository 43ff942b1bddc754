-- Without decay, with the authors' variances, batch and rate. Ours: feedback weights that start as the transpose,
-- the schedule, and 10 iterations where they take 40.
return {
  rule = "pc2",
  data = "mnist",
  layers = "fc600 fc600 fc10",
  epochs = 10,
  batch = 20,
  activation = "sigmoid",
  bias = true,
  init = "xavier",
  feedback = "copied",
  variance = { 3, 20, "...", 100 },
  iterations = 10,
  lr_y = 0.2,
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 1e-3,
}
