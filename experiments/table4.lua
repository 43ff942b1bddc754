-- Table IV: how well each layer reconstructs the test images.
local paper = include "paper_arms.lua"
local methods = paper.networks

local scales = {
  "The _released metrics are on the authors' clipped scale, the only one comparable with the quoted figures."
    .. " The others are on pixel intensities.",
}

return study {
  title = "Table IV: reconstruction from each layer",
  arms = paper.arms_of(methods),
  report = {
    comparison {
      name = "table4", title = "Table IV: PSNR (dB) of the reconstructions from each layer",
      methods = methods, metrics = { "psnr_released", "psnr" }, notes = scales,
    },
    comparison {
      name = "table4-ssim", title = "Table IV: SSIM of the reconstructions from each layer",
      methods = methods, metrics = { "ssim_released", "ssim" }, notes = scales,
    },
    lines { name = "psnr", x = "layer", y = "psnr_released", by = "arm", each = "data", where = { rule = "dbpc" } },
  },
}
