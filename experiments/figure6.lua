-- Figure 6: MNIST images, and their reconstructions from each layer; and the same for our settings.
local paper = include "lib/paper_arms.lua"

local as_published = { "fipc3/fcn-mnist", "unmasked/fcn-mnist", "unmasked/cnn-mnist" }
local tuned = { "tuned/fcn-mnist", "tuned/cnn-mnist" }

return study {
  title = "Figure 6: reconstructions of MNIST",
  arms = join(paper.arms(as_published), paper.arms(tuned)),
  report = {
    style { labels = paper.labels },
    reconstructions { name = "figure6", panels = "arm", where = as_published },
    reconstructions { name = "tuned", panels = "arm", where = tuned },
  },
}
