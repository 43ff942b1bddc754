-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return preset "alm/fcn-mnist" { rule = "precision", iterations = 4, variance_floor = 0.1 }
