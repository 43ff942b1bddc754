return {
  rule = "backprop", activation = "relu6", bias = true,
  layers = [[conv8 norm block(dw norm conv4k1 norm) linear block(conv24k1 norm dws2 norm conv6k1 norm) linear
    res(conv36k1 norm dw norm conv6k1 norm) linear conv20k1 norm avg fc10]],
  optimizer = "sgd", lr_w = 0.1, l2 = 0.01, epochs = 1, batch = 8, shuffle = false, train_limit = 24, test_limit = 100,
  data = "../tuned-conv/data", init_from = "start.safetensors",
}
