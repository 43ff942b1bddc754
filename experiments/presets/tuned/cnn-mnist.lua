local settings = preset "tuned/fcn-mnist"
settings.layers = "conv16 conv32 conv32 conv48 conv48 fc10"
settings.epochs = 8
settings.batch = 32
settings.iterations = 5
settings.lr_y = 0.6
settings.warmup = 100
settings.beta_r = { 2, 0.3, 0.1, 0.1, 0.1, 0.02 }
return settings
