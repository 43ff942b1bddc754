local settings = preset "released/fcn-mnist"
settings.predictions = "live"
settings.feedback = "transpose"
settings.readout = "settle"
settings.optimizer = "sgd"
settings.lr_y = 0.1
settings.lambda_b = 0.01
settings.lr_w = 0.02
settings.beta_c = 1
settings.beta_r = 0.01
return settings
