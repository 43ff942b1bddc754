return {
  rule = "rule.lua", layers = "conv4 pool2 fc17 fc10", activation = "tanh", output = "linear", optimizer = "sgd", lr_w = 0.05,
  data = "../data", init_from = "start.safetensors", epochs = 2, batch = 16, shuffle = false,
}
