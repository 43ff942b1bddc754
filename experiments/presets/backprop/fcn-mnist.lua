-- Chosen on held-out images by experiments/tuning/tune_fcn.lua.
return {
  rule = "backprop",
  data = "mnist",
  layers = "fc1000 fc400 fc100 fc10",
  epochs = 25,
  batch = 64,
  translate = 0.1,
  rotate = 10,
  init = "he",
  output = "softmax",
  optimizer = "adam",
  schedule = "cosine",
  lr_w = 1e-3,
  weight_decay = 0.05,
}
