return {
  rule = "rule.lua", layers = "fc24 fc17 fc10", activation = "relu", bias = true, output = "linear", optimizer = "sgd", lr_w = 0.05,
  data = "../data", init_from = "start.safetensors", epochs = 2, batch = 16, shuffle = false,
}
