-- An associative memory of 100 images, which trains in seconds. The PCX benchmark's has 3*fc512 and 500 epochs, and
-- stores Tiny ImageNet. As there, inference is so weak that the weights must grow large along the stored images.
return {
  rule = "decoder",
  data = "fashion",
  train_limit = 100,
  layers = "2*fc128",
  activation = "tanh",
  epochs = 200,
  batch = 20,
  init = "uniform",
  init_bias = "uniform",
  iterations = 20,
  test_iterations = 1500,
  lr_y = 0.003,
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 5e-3,
  weight_decay = 1e-4,
  recall = 100,
  fill = "rule",
  skip = "test",
}
