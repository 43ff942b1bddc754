-- The arms behind the paper's tables and figures. Every study takes them from here, and so they share runs.
local paper = {}

-- At full scale an arm has three seeds and its preset's epochs, unless it says otherwise. The quick settings were
-- chosen on held-out training images, for every method to pass 85% on MNIST, and DBPC 93%, in little time. Scoring
-- reconstructions would take much of that time, so few are scored.
local function images(count, changes)
  changes = changes or {}
  changes.epochs, changes.train_limit, changes.test_limit = 1, count, 2000
  return changes
end

local protocols = {
  ["unmasked/fcn-mnist"] = { quick = { epochs = 2 } },
  ["tuned/fcn-mnist"] = { quick = { epochs = 2 } },
  ["live/fcn-mnist"] = { quick = images(20000, { translate = 0, rotate = 0 }) },
  ["backprop/fcn-mnist"] = { quick = { epochs = 2 } },
  ["pc/fcn-mnist"] = { quick = { epochs = 1 } },
  ["pc1/fcn-mnist"] = { quick = { epochs = 5 } },
  ["pc2/fcn-mnist"] = { quick = { epochs = 1, train_limit = 30000 } },
  -- The winner of tuning/tune_fipc3.lua fine-tunes longer and faster than the preset.
  ["fipc3/fcn-mnist"] = {
    epochs = 82, pretrain_share = 2 / 82, lr_w = 7,
    quick = { epochs = 22, pretrain_share = 2 / 22, lr_w = 2.5, train_limit = 3000 },
  },

  ["unmasked/cnn-mnist"] = { quick = images(18000) },
  ["tuned/cnn-mnist"] = { quick = images(8000) },
  ["live/cnn-mnist"] = { seeds = 1, reduced = { epochs = 2 }, quick = false },
  ["backprop/cnn-mnist"] = { quick = images(8000) },
  ["pcn/cnn-mnist"] = { quick = images(12000, { batch = 16, lr_w = 3e-3, schedule = "cosine" }) },
  ["mobilenet/cnn-mnist"] = { quick = images(10000, { batch = 32 }) },
  ["googlenet/cnn-mnist"] = { quick = images(4000, { batch = 32 }) },

  ["unmasked/cnn-fashion"] = { seeds = 1, quick = images(6000) },
  ["tuned/cnn-fashion"] = { quick = images(6000) },
  ["live/cnn-fashion"] = { seeds = 1, reduced = { epochs = 1, train_limit = 4000, test_limit = 1000 }, quick = false },
  ["backprop/cnn-fashion"] = { quick = images(6000) },
  ["pc1/fcn-fashion"] = { quick = { epochs = 5 } },
  ["pc/fcn-fashion"] = { quick = { epochs = 1 } },
}

---@param names string[] of presets
---@return table[]
function paper.arms(names)
  local arms = {}
  for index, name in ipairs(names) do
    local protocol = assert(protocols[name], name .. " is not an arm of the paper's studies")
    if protocol.quick then protocol.quick.seeds, protocol.quick.reconstruct_limit = 1, 250 end
    arms[index] = preset(name) { seeds = 3, name = name } (protocol)
  end
  return arms
end

---The arms that the methods of a `comparison` name.
---@param methods table[]
---@return table[]
function paper.arms_of(methods)
  local names = {}
  for _, method in ipairs(methods) do
    for _, arm in ipairs { table.unpack(method, 2) } do names[#names + 1] = type(arm) == "table" and arm[1] or arm end
  end
  return paper.arms(names)
end

---@return string[] # the names of all the arms
function paper.names()
  local names = {}
  for name in pairs(protocols) do names[#names + 1] = name end
  return names
end

---The arm of a `comparison` that reproduces one of the paper's networks, with its footnote.
---@param network string
---@return table
function paper.unmasked(network)
  return {
    "unmasked/" .. network,
    note = "The settings of the authors' code with one change, output=relu_pass: an output unit that is off still "
      .. "gets its error. Without it, many seeds lose whole classes.",
  }
end

---@param data string
---@return string # a table's note on the later figure
function paper.journal(data)
  return ("The journal version of the paper quotes %.2f for DBPC; its network may differ."):format(
    published("DBPC (journal)", data, "accuracy"))
end

-- What figures call the arms.
paper.labels = {
  ["unmasked/fcn-mnist"] = "DBPC-FCN", ["unmasked/cnn-mnist"] = "DBPC-CNN", ["unmasked/cnn-fashion"] = "DBPC-CNN",
  ["tuned/fcn-mnist"] = "DBPC-FCN, tuned", ["tuned/cnn-mnist"] = "DBPC-CNN, tuned",
  ["tuned/cnn-fashion"] = "DBPC-CNN, tuned",
  ["live/fcn-mnist"] = "DBPC-FCN, live", ["live/cnn-mnist"] = "DBPC-CNN, live", ["live/cnn-fashion"] = "DBPC-CNN, live",
  ["fipc3/fcn-mnist"] = "FIPC3",
}

return paper
