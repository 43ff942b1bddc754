-- The MNIST CNN's settings, with the iterations and the faster lower layers that nine hidden layers need. It has had
-- one short trial.
return preset "live/cnn-mnist" {
  data = "fashion",
  layers = "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10",
  rotate = 0,
  iterations = 9,
  lr_y = { 0.3, "...", 0.1, 0.001, 0.001 },
  lr_w = 1e-3,
}
