-- The PCX benchmark's baseline for its dense decoder, with the figures of its code at v0.6.1. That code never applies
-- its activation, so the network is linear.
return {
  rule = "autoencoder",
  data = "mnist",
  layers = "2*fc128 fc64",
  activation = "linear",
  epochs = 30,
  batch = 200,
  init = "uniform",
  init_bias = "uniform",
  optimizer = "adam",
  lr_w = 1.8428e-4,
  weight_decay = 7.5399e-4,
}
