-- Table IV: how well each layer reconstructs the test images, in the paper's single pass down. Our settling follows,
-- with backpropagation's network as its control.
local paper = include "lib/paper_arms.lua"

local one_pass = {
  { "DBPC-FCN", paper.unmasked "fcn-mnist", "tuned/fcn-mnist", "live/fcn-mnist", data = "mnist" },
  { "DBPC-CNN", paper.unmasked "cnn-mnist", "tuned/cnn-mnist", "live/cnn-mnist", data = "mnist", rule = true },
  { "DBPC-CNN", paper.unmasked "cnn-fashion", "tuned/cnn-fashion", "live/cnn-fashion", data = "fashion", rule = true },
}

local function settled(name)
  return preset(name) {
    name = name .. ", settled", test = { reconstruct = "settle" }, seeds = 1, reduced = { test_limit = 1000 },
    quick = { epochs = 1, train_limit = 8000, test_limit = 32 },
  }
end

local ours, control = settled "tuned/cnn-mnist", settled "backprop/cnn-mnist"
local methods = { table.unpack(one_pass) }
methods[#methods + 1] = {
  "DBPC-CNN", ours.name, control.name, label = "Settling (ours)", data = "mnist", rule = true,
  note = "Not in the paper: a layer is held, and the image is inferred until it explains that layer. The quoted "
    .. "figures, and all other rows, are from one pass down.",
}

local scales = { "Only the authors' clipped scale is comparable with the quoted figures. The other is of intensities." }

return study {
  title = "Table IV: reconstruction from each layer",
  arms = join(paper.arms_of(one_pass), ours, control),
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
      labels = paper.labels, where = { reconstruct = "feedback" },
    },
  },
}
