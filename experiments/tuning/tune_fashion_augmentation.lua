-- Chooses the augmentation for Fashion-MNIST on held-out images. Its worth shows only after several epochs, so a
-- small network stands in: a quarter of the dense weights, on a quarter of the images.
local small = { layers = "conv8 conv16 conv16 conv24 fc10", lr_w = 2e-3 }

return tune {
  title = "Tuning the augmentation for Fashion-MNIST",
  arms = cross(
    {
      preset "tuned/cnn-fashion"(small) { name = "small DBPC", beta_r = { 2, 0.6, 0.3, 0.3, 0.06 } },
      preset "backprop/cnn-fashion"(small) { name = "small backprop" },
    },
    {
      { name = "none", translate = 0, flip = false },
      { name = "flips", translate = 0, flip = true },
      { name = "shifts", translate = 0.04, flip = false },
    }
  ),
  by = "rule",
  validation = 10000,
  trial = { epochs = 10, train_limit = 15000, seeds = 1, test_limit = 100, preview = 100 },
  rungs = {},
  seeds = 0,
  quick = { epochs = 1, train_limit = 1000 },
}
