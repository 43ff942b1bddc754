-- The two networks of every ablation. Both are smaller jobs than the paper's, and the reports say so.
local networks = {}

local FCN = { name = "FCN", quick = { epochs = 1, train_limit = 2000, test_limit = 500, seeds = 2 } }
local CNN = {
  name = "CNN", layers = "conv8 conv16 conv16 fc10",
  quick = { epochs = 1, train_limit = 500, test_limit = 200, seeds = 2 },
}

---The FCN and the CNN of a family of presets, as the values of an axis.
---@param family "released"|"tuned"
---@param reduced { FCN: table, CNN: table } how much each one trains
---@return table[]
function networks.of(family, reduced)
  local cnn = family == "released" and preset "released/cnn-mnist"
    or include "untuned_cnn.lua" { beta_r = { 2, 0.3, 0.1, 0.02 } }
  return { preset(family .. "/fcn-mnist")(FCN) { reduced = reduced.FCN }, cnn(CNN) { reduced = reduced.CNN } }
end

return networks
