-- Chosen on held-out images by experiments/tuning/tune_cnn_mnist.lua. The winner of its last stage fell
-- 0.6 dB short of Table IV at layer 4, so the second and third beta_r are twice its own.
return preset "tuned/fcn-mnist" {
  layers = "conv16 conv32 conv32 conv48 conv48 fc10",
  epochs = 10,
  batch = 32,
  translate = 0.05,
  output = "softmax",
  iterations = 5,
  lr_y = 0.6,
  lr_w = 3e-3,
  warmup = 100,
  beta_r = { 0.5, 0.2, 0.1, 0.05, 0.03, "...", 0.005 },
  reconstruct_every = 8,
}
