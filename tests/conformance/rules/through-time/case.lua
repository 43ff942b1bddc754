return {
  rule = "rule.lua", layers = "fc24 fc24 fc10", activation = "sigmoid", feedback = "transpose", bias = true, output = "linear", optimizer = "adam", lr_w = 0.01,
  data = "../data", init_from = "start.safetensors", epochs = 2, batch = 16, shuffle = false,
}
