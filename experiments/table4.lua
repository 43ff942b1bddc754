-- Table IV: how well each layer reconstructs the test images, in the paper's single pass down.
local paper = include "lib/paper_arms.lua"

local methods = {
  { "DBPC-FCN", paper.unmasked "fcn-mnist", "tuned/fcn-mnist", data = "mnist" },
  { "DBPC-CNN", paper.unmasked "cnn-mnist", "tuned/cnn-mnist", data = "mnist", rule = true },
  { "DBPC-CNN", paper.unmasked "cnn-fashion", "tuned/cnn-fashion", data = "fashion", rule = true },
}

local scales = {
  "Only the authors' clipped scale is comparable with the quoted figures. The other is of intensities.",
  "These are from one pass down, as in the paper. The study ablations/settling has our settled reconstructions.",
}

return study {
  title = "Table IV: reconstruction from each layer",
  arms = paper.arms_of(methods),
  report = {
    comparison {
      name = "table4", title = "Table IV: PSNR of the reconstructions from each layer",
      methods = methods, metrics = { "psnr_released", "psnr" }, notes = scales, width = 6.5,
    },
    comparison {
      name = "table4-ssim", title = "Table IV: SSIM of the reconstructions from each layer",
      methods = methods, metrics = { "ssim_released", "ssim" }, notes = scales, width = 6.5,
    },
    lines {
      name = "psnr", x = "layer", y = "psnr_released", by = "arm", panels = "data", share_x = false,
      labels = paper.labels,
    },
  },
}
