-- The paper as written. It gives no rates: these are the MNIST CNN's, with iterations enough for every layer.
return preset "equations/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  epochs = 100,
  iterations = 25,
}
