-- MobileNet-v2 and GoogLeNet were made for images of 224 pixels. Should their first convolution halve one of 28?
local function network(name)
  local settings = preset(name .. "/cnn-mnist")
  local layers = settings.layers
  return settings { name = name, layers = function(s) return (layers:gsub("s%d", "s" .. s.first_stride, 1)) end }
end

return tune {
  title = "The first stride and the rate of MobileNet-v2 and GoogLeNet",
  arms = grid {
    network = { network "mobilenet", network "googlenet" }, first_stride = { 1, 2 }, lr_w = { 1e-3, 4e-3 },
  },
  by = "network",
  validation = 2000,
  rungs = { 3 },
  trial = { epochs = 3, seeds = 1, train_limit = 6000, test_limit = 10 },
  seeds = 0,
  quick = { train_limit = 128, validation = 64 },
}
