return {
  predictions = "live", activation = "tanh", output = "linear", iterations = 4,
  lambda_b = 0.3, layers = "conv4k5s2 res(conv6 linear conv4k1) add(dws2 | conv4k1s2) fc10",
  optimizer = "sgd", lr_w = 0.05, l2 = 0.01, epochs = 1, batch = 8, shuffle = false, train_limit = 24, test_limit = 100,
  data = "../tuned-conv/data", init_from = "start.safetensors",
}
