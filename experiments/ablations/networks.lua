-- The two networks of every ablation. Both are smaller jobs than the paper's, and the reports say so.
local networks = {}

local SIZES = {
  FCN = { reduced = { epochs = 3 }, quick = { epochs = 1, train_limit = 2000, test_limit = 500, seeds = 2 } },
  CNN = {
    layers = "conv8 conv16 conv16 fc10",
    reduced = { epochs = 2, train_limit = 10000, test_limit = 2000 },
    quick = { epochs = 1, train_limit = 500, test_limit = 200, seeds = 2 },
  },
}

---The FCN and the CNN of a family of presets, as the values of an axis.
---@param family "released"|"tuned"
---@return table[]
function networks.of(family)
  local fcn = preset(family .. "/fcn-mnist")(SIZES.FCN) { name = "FCN" }
  local cnn = preset(family .. "/cnn-mnist")(SIZES.CNN) { name = "CNN" }
  if family == "tuned" then cnn.beta_r = { 2, 0.3, 0.1, 0.02 } end
  return { fcn, cnn }
end

return networks
