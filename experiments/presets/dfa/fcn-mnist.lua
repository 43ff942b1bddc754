-- Not the authors' settings: these suit a small network and few epochs, and were chosen on held-out images.
return preset "fa/fcn-mnist" { rule = "dfa" }
