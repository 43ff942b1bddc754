local settings = preset "backprop/fcn-mnist"
settings.layers = "conv16 conv32 conv32 conv48 conv48 fc10"
settings.epochs = 8
settings.batch = 32
settings.warmup = 100
return settings
