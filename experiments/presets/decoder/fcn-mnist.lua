-- The dense autoencoder of the PCX benchmark, with the figures of its code at v0.6.1.
return {
  rule = "decoder",
  data = "mnist",
  layers = "2*fc128 fc64",
  activation = "hardtanh",
  epochs = 30,
  batch = 200,
  init = "uniform",
  init_bias = "uniform",
  iterations = 20,
  test_iterations = 20,
  lr_y = 0.01985,
  momentum_y = 0.15,
  optimizer = "adam",
  lr_w = 3.4014e-4,
  weight_decay = 1.2515e-5,
}
