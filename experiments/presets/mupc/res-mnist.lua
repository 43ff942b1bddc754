-- The authors' settings, on 30 hidden layers of 128 where their paper has 512. Not tuned.
return {
  rule = "mupc",
  data = "mnist",
  layers = "fc128 29*res(fc128) fc10",
  epochs = 5,
  batch = 64,
  input_mean = 0.1307,
  input_std = 0.3081,
  iterations = 30,
  lr_y = 0.5,
  optimizer = "adam",
  lr_w = 0.1,
}
