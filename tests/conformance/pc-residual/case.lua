return {
  rule = "pc", bias = true, output = "linear", iterations = 4, lr_y = 0.2,
  layers = "conv4s2 norm res(conv4 norm conv4 norm) fc10",
  optimizer = "sgd", lr_w = 0.02, l2 = 0.01, epochs = 1, batch = 8, shuffle = false, train_limit = 24, test_limit = 100,
  data = "../tuned-conv/data", init_from = "start.safetensors",
}
