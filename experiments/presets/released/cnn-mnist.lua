-- The settings of the authors' released code, with the paper's number of epochs.
local settings = preset "released/fcn-mnist"
settings.layers = "conv16 conv32 conv32 conv48 conv48 fc10"
settings.iterations = 5
settings.lr_y = 0.6
settings.beta_c = 0.2
settings.beta_r = 0.004
return settings
