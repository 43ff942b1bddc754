-- The methods and the statistics that the studies of the PCX benchmark share.
local pcx = {}

local RELEASED = { "PC-SE", "PC-CE", "PN", "NN", "iPC", "BP-SE", "BP-CE" }

---@param task string such as "mlp-mnist"
---@param method string
---@return table
local function config(task, method)
  return preset("pcx/" .. task .. "-" .. method:lower())
end

---Positive nudging, with the sign turned in every second epoch. The benchmark is said to draw it at random.
---@param task string
---@return table
local function centred(task)
  local positive = config(task, "PN")
  return positive {
    nudge = by_epoch(function(epoch, _, settings)
      local size = type(positive.nudge) == "function" and positive.nudge(settings)[epoch][1] or positive.nudge
      return epoch % 2 == 1 and size or -size
    end),
  }
end

---PC-SE's network and optimizer, with the inference that ePC's authors use on CIFAR.
---@param task string
---@return table
local function error_based(task)
  return config(task, "PC-SE") { rule = "epc", iterations = 5, lr_e = 0.001 }
end

---DBPC on BP-SE's network, before tuning. Its image must be one that f can predict, so pixels stay from 0 to 1.
---@param task string
---@return table
function pcx.dbpc(task)
  return config(task, "BP-SE") {
    rule = "dbpc", iterations = 20, lr_y = 0.5, optimizer = "adam_split", input_mean = 0, input_std = 1,
    skip = "reconstructions",
  }
end

---The values of an axis `method`: the seven with released settings, and then two without.
---@param task string
---@return table[]
function pcx.methods(task)
  local methods = {}
  for index, name in ipairs(RELEASED) do methods[index] = config(task, name) { name = name } end
  methods[#methods + 1] = centred(task) { name = "CN" }
  methods[#methods + 1] = error_based(task) { name = "ePC" }
  return methods
end

pcx.ours = { "accuracy", label = "Final epoch, all seeds" }
pcx.theirs = {
  "accuracy", label = "By their statistic", epoch = "best", top_seeds = 5, spread = "population_sd",
}
pcx.unreleased = "The benchmark released no settings for CN (centred nudging) or ePC. They borrow PN's and PC-SE's."

return pcx
