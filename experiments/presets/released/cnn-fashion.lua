-- The settings of the authors' released code, which standardises Fashion-MNIST with MNIST's statistics.
local settings = preset "released/cnn-mnist"
settings.data = "fashion"
settings.layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10"
settings.epochs = 100
settings.batch = 64
settings.iterations = 25
settings.beta_c = 1
settings.beta_r = 0.04
return settings
