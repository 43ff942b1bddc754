-- Figure 5: the PSNR of each layer's reconstructions of MNIST after each epoch, and the same for our settings.
local paper = include "lib/paper_arms.lua"

local unmasked, tuned = { "unmasked/fcn-mnist", "unmasked/cnn-mnist" }, { "tuned/fcn-mnist", "tuned/cnn-mnist" }

return study {
  title = "Figure 5: PSNR on MNIST after each epoch",
  arms = join(paper.arms(unmasked), paper.arms(tuned)),
  report = {
    style { labels = paper.labels },
    curves { name = "figure5", y = "psnr_released", panels = "arm", where = unmasked },
    curves { name = "tuned", y = "psnr_released", panels = "arm", where = tuned, share_x = false },
  },
}
