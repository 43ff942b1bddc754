return {
  rule = "rule.lua", layers = "conv4 pool2 conv5 fc10", activation = "gelu", bias = true, weight_decay = 0.1, output = "linear", optimizer = "sgd", lr_w = 0.05,
  data = "../data", init_from = "start.safetensors", epochs = 2, batch = 16, shuffle = false,
}
