return {
  rule = "mupc", layers = "fc12 3*res(fc12) fc10", iterations = 4, lr_y = 3,
  optimizer = "sgd", lr_w = 0.5, l2 = 0.01, epochs = 1, batch = 8, shuffle = false, train_limit = 24, test_limit = 100,
  data = "../tuned-conv/data", init_from = "start.safetensors",
}
