-- Figure 5: the PSNR of each layer's reconstructions of MNIST after each epoch, on both scales.
local paper = include "paper_arms.lua"

return study {
  arms = paper.arms {
    "released/fcn-mnist", "tuned/fcn-mnist", "released/cnn-mnist", "released/cnn-mnist, chosen seed", "tuned/cnn-mnist",
  },
  report = {
    curves { name = "figure5", y = "psnr_released", each = "arm" },
    curves { name = "intensities", y = "psnr", each = "arm" },
  },
}
