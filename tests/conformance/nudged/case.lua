return {
  rule = "nudged", layers = "3*fc12 fc10", activation = "gelu", bias = true,
  iterations = 4, lr_y = 0.3, nudge = -0.4,
  optimizer = "sgd", lr_w = 0.5, l2 = 0.01, epochs = 1, batch = 8, shuffle = false, train_limit = 24, test_limit = 100,
  data = "../tuned-conv/data", init_from = "start.safetensors",
}
