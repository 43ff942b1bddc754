-- A flat latent layer. The text gives ranges for the dense and latent layers; all else is our choice.
return {
  rule = "generative",
  data = "shapes2",
  layers = "conv16 pool2 conv8 pool2 conv8 pool2 fc64 fc5",
  epochs = 50,
  batch = 32,
  output = "linear",
  init = "xavier",
  optimizer = "adam",
  lr_w = 1e-3,
}
