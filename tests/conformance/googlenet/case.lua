return {
  rule = "backprop", bias = true,
  layers = ([[conv6k7s2 N pool3s2up
    cat(conv3k1 N | conv4k1 N conv5 N | conv2k1 N conv3 N | pool3s1p1 conv2k1 N) pool2up
    cat(conv3k1 N | conv4k1 N conv5 N | conv2k1 N conv3 N | pool3s1p1 conv2k1 N) avg fc10]]):gsub("N", "norm0.001"),
  optimizer = "sgd", lr_w = 0.1, l2 = 0.01, epochs = 1, batch = 8, shuffle = false, train_limit = 24, test_limit = 100,
  data = "../tuned-conv/data", init_from = "start.safetensors",
}
