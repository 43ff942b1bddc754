return preset "generative/cnn-shapes2" { data = "shapes1", layers = "conv16 pool2 conv8 pool2 conv8 pool2 fc64 fc3" }
