-- The network and protocol of tuned/cnn-cifar10, with the rate of backprop/cnn-fashion. It has had no search either.
local dbpc = preset "tuned/cnn-cifar10"

return preset "backprop/cnn-fashion" {
  data = dbpc.data,
  layers = dbpc.layers,
  epochs = dbpc.epochs,
  batch = dbpc.batch,
  flip = dbpc.flip,
  translate = dbpc.translate,
}
