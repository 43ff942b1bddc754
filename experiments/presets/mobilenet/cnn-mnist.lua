-- MobileNet-v2 (Sandler et al., 2018) as torchvision has it. The first stride, 2 there, and the rate were chosen on
-- held-out images by experiments/tuning/tune_strides.lua.
local words, channels = { "conv32s1 norm" }, 32

-- Each stage: the expansion, the channels, the number of blocks, and the first block's stride.
for _, stage in ipairs {
  { 1, 16, 1, 1 }, { 6, 24, 2, 2 }, { 6, 32, 3, 2 }, { 6, 64, 4, 2 }, { 6, 96, 3, 1 },
  { 6, 160, 3, 2 }, { 6, 320, 1, 1 },
} do
  local expansion, out, blocks, stride = table.unpack(stage)
  for _ = 1, blocks do
    local expand = expansion > 1 and ("conv%dk1 norm "):format(expansion * channels) or ""
    local kind = stride == 1 and out == channels and "res" or "block"
    words[#words + 1] = ("%s(%sdws%d norm conv%dk1 norm) linear"):format(kind, expand, stride, out)
    channels, stride = out, 1
  end
end

return preset "backprop/cnn-mnist" {
  layers = table.concat(words, " ") .. " conv1280k1 norm avg drop0.2 fc10",
  activation = "relu6",
  bias = true,
  batch = 64,
  warmup = 50,
  lr_w = 4e-3,
}
