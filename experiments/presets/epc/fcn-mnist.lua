-- The settings of the authors' demonstration, with He's normal weights where theirs are orthogonal. Not tuned.
return {
  rule = "epc",
  data = "mnist",
  layers = "3*fc128 fc10",
  epochs = 8,
  batch = 64,
  input_mean = 0.5,
  input_std = 0.5,
  activation = "gelu",
  output = "sigmoid",
  bias = true,
  init = "he",
  iterations = 16,
  lr_e = 0.1,
  optimizer = "adam",
  lr_w = 1e-3,
}
