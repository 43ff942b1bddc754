local settings = preset "tuned/cnn-mnist"
settings.data = "fashion"
settings.layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10"
settings.iterations = 25
settings.lr_w = 6e-4
settings.beta_r = { 2, 0.3, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.02 }
return settings
