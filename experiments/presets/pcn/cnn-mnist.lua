-- PCN-E-1, tied. The channels fit Table II's parameter count. The authors' code covers CIFAR only, so the
-- recipe is not confirmed to be theirs.
return {
  rule = "pcn",
  data = "mnist",
  layers = "conv16 conv16 conv32 pool2 conv32 conv64 pool2 conv64 avg fc10",
  cycles = 1,
  epochs = 40,
  batch = 128,
  input_mean = 0.1307,
  input_std = 0.3081,
  init = "xavier",
  optimizer = "adam",
  adam_beta2 = 0.99,
  schedule = "steps",
  lr_w = 1e-3,
  l2 = 5e-4,
}
