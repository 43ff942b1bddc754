-- A sparse latent layer, for the colour shapes.
return preset "generative/cnn-shapes2" {
  data = "shapes_c",
  layers = "conv16 pool2 conv8 pool2 conv8 pool2 fc64 fc10",
  output = "relu",
  l1 = 1e-5,
}
