-- What does sharing weights between the two directions cost, across depth and width? Dense layers transpose
-- under reshape too, so the FCN has no such arm.
local networks = include "../lib/ablation_networks.lua"
local fcn, cnn = table.unpack(networks.of("tuned", {
  FCN = { epochs = 1 }, CNN = { epochs = 1, train_limit = 20000, test_limit = 5000 },
}))

local function sized(network, sizes, feedback)
  local shapes = {}
  for index, size in ipairs(sizes) do shapes[index] = { name = size[1], layers = size[2], beta_r = 0.3 } end
  return grid { network = { network }, size = shapes, feedback = feedback }
end

return study {
  title = "The cost of sharing weights",
  seeds = 3,
  arms = join(
    sized(fcn, {
      { "usual", "fc1000 fc400 fc100 fc10" },
      { "narrow", "fc250 fc100 fc25 fc10" },
      { "deep", "fc250 fc250 fc250 fc100 fc100 fc10" },
    }, { "transpose", "untied" }),
    sized(cnn, {
      { "usual", "conv8 conv16 conv16 fc10" },
      { "narrow", "conv4 conv8 conv8 fc10" },
      { "deep", "conv8 conv16 conv16 conv16 conv16 fc10" },
    }, { "transpose", "reshape", "untied" })
  ),
  report = {
    summary { metrics = { "accuracy", "psnr:2", "psnr:4" }, rows = "network", best = false },
    contrast { against = { feedback = "transpose" } },
    contrast { against = { feedback = "transpose" }, metric = "psnr:4", name = "contrast-psnr" },
    lines { name = "accuracy", x = "size", y = "accuracy", by = "feedback", panels = "network" },
    lines { name = "psnr", x = "size", y = "psnr:2", by = "feedback", panels = "network" },
  },
}
