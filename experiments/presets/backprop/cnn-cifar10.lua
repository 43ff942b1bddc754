-- The network and protocol of tuned/cnn-cifar10, with the rate and the input's scale chosen by the same search.
local dbpc = preset "tuned/cnn-cifar10"

return preset "backprop/cnn-fashion" {
  data = dbpc.data,
  layers = dbpc.layers,
  epochs = dbpc.epochs,
  batch = dbpc.batch,
  flip = dbpc.flip,
  translate = dbpc.translate,
  lr_w = 1.5e-3,
}
