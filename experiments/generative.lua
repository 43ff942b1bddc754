-- Dolgikh's bi-directional generative network on each of its data sets, and DBPC on the same encoder. DBPC needs
-- a label layer above the latent one, and its reconstructions from layer 6 are the ones to compare.
local shapes2 = preset "generative/cnn-shapes2"

local arms = {
  preset "generative/cnn-shapes1",
  shapes2,
  preset "generative/cnn-shapes-c",
  preset "generative/cnn-mnist" { reduced = { epochs = 3 } },
  include "lib/untuned_cnn.lua" {
    name = "DBPC on shapes2", data = "shapes2", layers = shapes2.layers .. " fc3", epochs = shapes2.epochs,
    translate = 0, rotate = 0, iterations = 20, beta_r = 1,
  },
}

local methods = { ["generative/cnn-shapes2"] = "Generative", ["DBPC on shapes2"] = "DBPC" }

return study {
  title = "The generative network",
  arms = arms,
  quick = { epochs = 5, train_limit = 600, test_limit = 250 },
  report = {
    summary { metrics = { "correlation", "accuracy" }, best = false },
    summary { metrics = { "psnr" }, name = "psnr", best = false },
    curves { name = "correlation", y = "correlation:6", where = { data = "shapes2" }, labels = methods },
    reconstructions { where = { data = "shapes2" }, panels = "arm", labels = methods, width = 3.25 },
    latent { where = "generative/cnn-shapes2" },
    generated { where = "generative/cnn-shapes2" },
  },
}
