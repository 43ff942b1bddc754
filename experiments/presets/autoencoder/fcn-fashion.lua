return preset "autoencoder/fcn-mnist" { data = "fashion", lr_w = 2.967e-4, weight_decay = 2.4774e-5 }
