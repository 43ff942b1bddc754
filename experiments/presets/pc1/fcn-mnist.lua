-- The authors' settings, with learned backward weights as Table II's parameter count implies. Their rate of
-- 0.0005 and their clip of 50 act on twice the sum over 64 images; ours act on the mean.
return {
  rule = "pc1",
  data = "mnist",
  layers = "fc300 fc100 fc10",
  epochs = 30,
  batch = 64,
  output = "linear",
  init = "normal",
  init_std = 0.05,
  feedback = "learned",
  iterations = 500,
  lr_y = 0.02,
  optimizer = "sgd",
  lr_w = 0.0005 * 128,
  clip = 50 / 128,
}
