-- The arms behind the paper's tables and figures. Every study takes them from here, and so they share runs.
-- At full scale the epochs are the presets' own.
local quick_fcn = { seeds = 1, epochs = 3 }
local quick_pc = { seeds = 1, epochs = 3, train_limit = 12000 }
local quick_cnn = { seeds = 1, epochs = 3, train_limit = 6000, test_limit = 2000 }
local quick_fashion = { seeds = 1, epochs = 2, train_limit = 2000, test_limit = 500 }

local protocols = {
  ["released/fcn-mnist"] = { seeds = 3, quick = quick_fcn },
  ["tuned/fcn-mnist"] = { seeds = 3, quick = quick_fcn },
  ["backprop/fcn-mnist"] = { seeds = 3, quick = quick_fcn },
  ["pc/fcn-mnist"] = { seeds = 1, quick = quick_pc },
  -- Standard PC has one preset, whose settings were chosen on MNIST.
  ["pc/fcn-mnist, on fashion"] = { seeds = 1, quick = quick_pc, data = "fashion" },

  -- Most seeds lose whole classes in their first batches (ablations/lost_classes_cnn.lua). The usual seed is one of
  -- them, and is cut short. The chosen one is not, and shows what the settings reach at best.
  ["released/cnn-mnist"] = { seeds = 1, quick = quick_cnn, reduced = { epochs = 1 } },
  ["released/cnn-mnist, chosen seed"] = { seeds = { 9 }, quick = false },
  ["tuned/cnn-mnist"] = { seeds = 3, quick = quick_cnn },
  ["backprop/cnn-mnist"] = { seeds = 3, quick = quick_cnn },

  ["released/cnn-fashion"] = { seeds = 1, quick = quick_fashion, reduced = { epochs = 15 } },
  ["tuned/cnn-fashion"] = { seeds = 1, quick = quick_fashion },
  ["backprop/cnn-fashion"] = { seeds = 1, quick = quick_fashion },

  -- The other published methods, at full scale only.
  ["fipc3/fcn-mnist"] = { seeds = 1, quick = false },
  ["pc1/fcn-mnist"] = { seeds = 1, quick = false },
  ["pc1/fcn-fashion"] = { seeds = 1, quick = false },
  ["pc2/fcn-mnist"] = { seeds = 1, quick = false },
  ["pcn/cnn-mnist"] = { seeds = 1, quick = false, reduced = { epochs = 8 } },
}

local paper = {}

-- Table I's three networks, as the methods of a `comparison`.
paper.networks = {
  { "DBPC-FCN", "released/fcn-mnist", "tuned/fcn-mnist", data = "mnist" },
  { "Backprop MLP", "backprop/fcn-mnist", data = "mnist", quoted = false },
  {
    "DBPC-CNN", "released/cnn-mnist", "released/cnn-mnist, chosen seed", "tuned/cnn-mnist", data = "mnist", rule = true,
  },
  { "Backprop CNN", "backprop/cnn-mnist", data = "mnist", quoted = false },
  { "DBPC-CNN", "released/cnn-fashion", "tuned/cnn-fashion", data = "fashion", rule = true },
  { "Backprop CNN", "backprop/cnn-fashion", data = "fashion", quoted = false },
}

---The arms with these names: a preset's, and any remark after a comma.
---@param names string[]
---@return table[]
function paper.arms(names)
  local arms = {}
  for index, name in ipairs(names) do
    local protocol = assert(protocols[name], name .. " is not an arm of the paper's studies")
    arms[index] = preset(name:match "^[^,]*")(protocol) { name = name }
  end
  return arms
end

---The arms that the methods of a `comparison` name.
---@param methods table[]
---@return table[]
function paper.arms_of(methods)
  local names = {}
  for _, method in ipairs(methods) do table.move(method, 2, #method, #names + 1, names) end
  return paper.arms(names)
end

---@return string[] # the names of all the arms
function paper.names()
  local names = {}
  for name in pairs(protocols) do names[#names + 1] = name end
  return names
end

return paper
