local settings = preset "released/cnn-fashion"
settings.predictions = "live"
settings.feedback = "transpose"
settings.readout = "settle"
settings.optimizer = "sgd"
settings.lr_y = 0.1
settings.lambda_b = 0.01
settings.lr_w = 0.002
settings.beta_c = 1
settings.beta_r = 0.001
return settings
