-- Without decay. The authors' stored settings are not shown to learn well, so this follows Whittington and
-- Bogacz: unit variances, and feedback weights that start as the transpose. The schedule is ours.
return {
  rule = "pc2",
  data = "mnist",
  layers = "fc600 fc600 fc10",
  epochs = 10,
  batch = 64,
  activation = "sigmoid",
  bias = true,
  init = "xavier",
  feedback = "copied",
  iterations = 20,
  lr_y = 0.2,
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 2e-3,
}
