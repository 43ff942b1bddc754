return preset "decoder/ipc-mnist" {
  data = "fashion", activation = "gelu", lr_y = 0.88174, momentum_y = 0.6, lr_w = 5.5069e-5, weight_decay = 1.8992e-3,
}
