-- The same decoder, trained by iPC with the PCX benchmark's figures.
return preset "decoder/fcn-mnist" {
  incremental = true, lr_y = 0.17131, momentum_y = 0.05, lr_w = 3.0492e-5, weight_decay = 0.044767,
}
