-- With decay, as in the authors' demonstration: dt = 0.002, tau = 0.2, gamma = 0.8. It takes many hours.
return {
  rule = "pc2_decay",
  data = "mnist",
  layers = "fc600 fc600 fc10",
  epochs = 10,
  batch = 200,
  train_limit = 50000,
  activation = "tanh",
  init = "xavier",
  init_gain = 0.5,
  feedback = "learned",
  iterations = 2500,
  lr_y = 0.002 / 0.2,
  optimizer = "sgd",
  lr_w = 0.002 / 0.8,
  l2 = 0.05,
}
