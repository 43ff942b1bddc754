-- GoogLeNet (Szegedy et al., 2015) as torchvision has it, without the auxiliary heads. The first stride, 2 there, and
-- the rate were chosen on held-out images by experiments/tuning/tune_strides.lua.
local function inception(...)
  return ("cat(conv%dk1 N | conv%dk1 N conv%d N | conv%dk1 N conv%d N | pool3s1p1 conv%dk1 N)"):format(...)
end

local words = {
  "conv64k7s1 N pool3s2up conv64k1 N conv192 N pool3s2up",
  inception(64, 96, 128, 16, 32, 32), inception(128, 128, 192, 32, 96, 64), "pool3s2up",
  inception(192, 96, 208, 16, 48, 64), inception(160, 112, 224, 24, 64, 64), inception(128, 128, 256, 24, 64, 64),
  inception(112, 144, 288, 32, 64, 64), inception(256, 160, 320, 32, 128, 128), "pool2up",
  inception(256, 160, 320, 32, 128, 128), inception(384, 192, 384, 48, 128, 128),
  "avg drop0.2 fc10",
}

return preset "backprop/cnn-mnist" {
  layers = (table.concat(words, " "):gsub("N", "norm0.001")),
  bias = true,
  batch = 64,
  warmup = 50,
  lr_w = 4e-3,
}
