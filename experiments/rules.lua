-- Every rule that classifies with a dense network, on the same small one, with the same images, batches and seeds.
-- Each starts from its own preset, and gets the same search on each data set: four rates, a factor of three apart.
-- pcn is left out because it needs convolutions, and pc2_decay because it takes 2,500 updates for each batch.
local COMMON = {
  layers = "2*fc128 fc10", epochs = 10, batch = 64, translate = 0, rotate = 0, schedule = "cosine",
  lr_w = function(s) return s.rate end,
  probes = "angle cost",
  skip = "reconstructions",
  threads = 1, -- a waiting thread would count as processor time
}

-- The angle probe needs a forward pass that backpropagation can follow, and a step that goes through the optimizer.
local NO_ANGLE = "cost"

-- Where a preset has little decay, the upper weights outgrow its inference within ten epochs of these rates.
local DECAY = { 0.05, 0.3, "..." }

-- The name, the preset, the lowest rate, and other changes. Four iterations carry an error through this network.
local RULES = {
  { "backprop", "backprop/fcn-mnist", 1e-3 },
  { "DBPC", "tuned/fcn-mnist", 5e-4, { beta_r = { 0.05, 0.02, 0.01 } } },
  { "PC", "pc/fcn-mnist", 5e-4, { iterations = 4 } },
  { "iPC", "ipc/fcn-mnist", 1e-4, { iterations = 4 } },
  { "nudged PC", "nudged/fcn-mnist", 5e-4, { iterations = 4 } },
  { "ePC", "epc/fcn-mnist", 5e-4, { iterations = 4, weight_decay = DECAY } },
  { "μPC", "mupc/res-mnist", 0.03,
    { layers = "fc128 res(fc128) fc10", iterations = 4, weight_decay = { 0.002, 0.01, "..." } } },
  { "bPC", "bpc/fcn-mnist", 3e-4, { alpha_down = 1e-4, iterations = 4, test_iterations = 10, weight_decay = DECAY } },
  { "PC-1", "pc1/fcn-mnist", 0.06 },
  { "PC-2", "pc2/fcn-mnist", 1e-3, { iterations = 4 } },
  { "FIPC3", "fipc3/fcn-mnist", 0.3, { probes = NO_ANGLE } },
  { "learned precisions", "precision/fcn-mnist", 5e-4 },
  { "spiking precision", "spiking/fcn-mnist", 5e-4 },
  { "PC-ALM", "alm/fcn-mnist", 5e-4 },
  { "feedback alignment", "fa/fcn-mnist", 5e-4 },
  { "direct feedback", "dfa/fcn-mnist", 5e-4 },
  { "Kolen-Pollack", "kp/fcn-mnist", 5e-4 },
  { "target propagation", "dtp/fcn-mnist", 5e-4 },
  { "local classifiers", "local/fcn-mnist", 5e-4 },
  { "forward-forward", "ff/fcn-mnist", 1e-4, { probes = NO_ANGLE } },
  { "equilibrium propagation", "ep/fcn-mnist", 4e-4,
    { lr_w = function(s) return { s.rate, s.rate / 20, "..." } end, probes = NO_ANGLE } },
}

local candidates = {}
for index, row in ipairs(RULES) do
  local name, from, lowest, changes = table.unpack(row)
  local arm = preset(from)(COMMON)(changes or {}) { name = name }
  candidates[index] = cross({ arm }, grid { rate = { lowest, 3 * lowest, 9 * lowest, 27 * lowest } })
end

return tune {
  title = "All rules on one network",
  arms = cross(join(table.unpack(candidates)), grid { data = { "mnist", "fashion" } }),
  by = { "rule", "data" },
  validation = 5000,
  trial = { epochs = 2, seeds = 1 },
  rungs = {},
  seeds = 3,
  quick = { epochs = 1, seeds = 1, train_limit = 5000, test_limit = 1000, validation = 500 },
  report = {
    summary {
      each = "data", metrics = { "accuracy", "angle:2", "angle:3" }, time = true,
      notes = { "The hidden layers have 128 units each. μPC's second one has a skip, which that rule needs." },
    },
    ranking { each = "data", metrics = { "accuracy", "angle" }, time = true },
    trials { x = "rate", y_range = { 75, 100 }, share_x = false },
  },
}
