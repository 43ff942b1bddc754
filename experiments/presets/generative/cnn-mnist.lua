-- A sparse latent layer, and two stages for the smaller images.
return preset "generative/cnn-shapes-c" { data = "mnist", layers = "conv16 pool2 conv8 pool2 fc100 fc24", epochs = 10 }
