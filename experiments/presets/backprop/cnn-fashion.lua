local settings = preset "backprop/cnn-mnist"
settings.data = "fashion"
settings.layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10"
settings.lr_w = 6e-4
return settings
