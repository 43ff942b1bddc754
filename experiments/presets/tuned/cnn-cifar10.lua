-- A first guess from tuned/cnn-mnist, tried once on held-out images of a JPEG copy. It has had no search.
return preset "tuned/cnn-mnist" {
  data = "cifar10",
  layers = "conv32 conv32 pool2 conv64 conv64 pool2 conv128 conv128 pool2 fc10",
  epochs = 15,
  batch = 64,
  flip = true,
  translate = 0.125,
  rotate = 0,
  init = "he",
  iterations = 25,
  lr_w = 1.5e-3,
  beta_r = { 0.5, 0.1, 0.05, 0.03, "...", 0.005 },
}
