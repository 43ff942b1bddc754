-- The network and rates of the PCX benchmark (Pinchetti et al., arXiv 2407.01163), with a plain cosine schedule. Its
-- whole protocol is pcx/mlp-mnist-ipc.
return {
  rule = "ipc",
  data = "mnist",
  layers = "fc128 fc128 fc128 fc10",
  epochs = 25,
  batch = 128,
  input_mean = 0.5,
  input_std = 0.5,
  activation = "leaky",
  output = "linear",
  bias = true,
  init = "uniform",
  iterations = 8,
  lr_y = 0.8495,
  momentum_y = 0.35,
  optimizer = "adam",
  schedule = "cosine",
  lr_final = 0.1,
  lr_w = 2.526e-4,
  weight_decay = 3.253e-2,
}
