-- The network and protocol of tuned/cnn-cifar10. The same search chose the rate, `init` and the scale of the input.
local dbpc = preset "tuned/cnn-cifar10"

return preset "backprop/cnn-fashion" {
  data = dbpc.data,
  layers = dbpc.layers,
  activation = dbpc.activation,
  epochs = dbpc.epochs,
  batch = dbpc.batch,
  flip = dbpc.flip,
  translate = dbpc.translate,
  input_mean = 0.47,
  input_std = 0.25,
  adam_beta2 = dbpc.adam_beta2,
  lr_w = 3e-3,
  weight_decay = 0.1,
}
