return {
  rule = "rule.lua", layers = "conv4 conv5 fc10", activation = "tanh", bias = true, l2 = 0.01, feedback = "untied", output = "linear", optimizer = "sgd", lr_w = 0.05,
  data = "../data", init_from = "start.safetensors", epochs = 2, batch = 16, shuffle = false,
}
