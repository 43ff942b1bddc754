-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return preset "fa/fcn-mnist" { rule = "spiking", iterations = 4, lr_y = 0.5, lr_w = 2e-3 }
