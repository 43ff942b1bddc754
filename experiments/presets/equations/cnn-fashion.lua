-- The paper as written, with the MNIST CNN's rates and iterations enough for every layer. It is untried.
return preset "equations/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  epochs = 100,
  iterations = 25,
}
