-- Winograd's rounding differs from direct convolution's, and Adam can magnify that. Do whole runs score alike?
return study {
  title = "Winograd against direct convolution",
  base = include "lib/untuned_cnn.lua" { reduced = { epochs = 1, train_limit = 10000 } },
  seeds = 3,
  quick = { train_limit = 1000, test_limit = 500 },
  arms = grid { convolution = { "winograd", "direct" } },
  report = {
    summary { metrics = { "accuracy", "psnr:2", "psnr:6" } },
    contrast { against = { convolution = "direct" } },
    contrast { against = { convolution = "direct" }, metric = "psnr:2", name = "contrast-psnr" },
  },
}
