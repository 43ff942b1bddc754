-- What do feedback errors buy? Live DBPC meets two controls that have none. Each method has six candidates, and the
-- one that does best on clean and damaged held-out images is measured on the test set.
local small = include "../lib/small_live.lua"

local images = {
  { name = "clean" },
  { name = "noise", noise = 0.3 },
  { name = "occlusion", occlusion = 0.4 },
  { name = "missing", missing = 0.5 },
}

-- Frozen DBPC's weights settle in the same way as live DBPC's. Backpropagation has no way down to settle with.
local forward = { name = "one pass", readout = "forward" }
local settling = {
  name = "settled", predictions = "live", lambda_b = small.lambda_b,
  readout = function(s) return s.rule == "dbpc" and "settle" or "forward" end,
}

local function with_small(changes)
  for key, value in pairs(small) do
    if changes[key] == nil then changes[key] = value end
  end
  return changes
end

local dbpc = grid { beta_r = { { 0.3, "...", 0 }, { 1, "...", 0 }, { 3, "...", 0 } }, weight_decay = { 0.3, 1 } }
local live = with_small { name = "Live DBPC" }
local frozen = with_small { name = "Frozen DBPC", predictions = "frozen", lambda_b = 0, readout = "forward" }
local backprop = {
  name = "Backprop with l2", rule = "backprop",
  layers = small.layers, epochs = small.epochs, batch = small.batch, output = small.output, schedule = small.schedule,
  lr_w = small.lr_w,
}

local function mean_accuracy(metric)
  local total = metric "accuracy"
  for _, damage in ipairs { { noise = 0.3 }, { occlusion = 0.4 }, { missing = 0.5 } } do
    total = total + metric("accuracy", damage)
  end
  return total / 4
end

local shown = { { inference = "one pass" }, { method = { live.name, frozen.name } } }

return tune {
  title = "What feedback errors buy",
  arms = join(
    cross(grid { method = { live, frozen } }, dbpc),
    cross(grid { method = { backprop } }, grid { l2 = { 0, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3 } })
  ),
  test = grid { images = images, inference = { forward, settling } },
  by = "method",
  validation = 5000,
  rungs = {},
  trial = { seeds = 1 },
  score = mean_accuracy,
  seeds = 3,
  quick = { epochs = 1, train_limit = 2000, test_limit = 500, validation = 500, seeds = 2 },
  report = {
    summary { rows = { "method", "inference" }, columns = "images", where = shown },
    summary { name = "psnr", metrics = { "psnr" }, where = { images = "clean", method = { live.name, frozen.name } } },
    lines { name = "accuracy", x = "images", y = "accuracy", by = { "method", "inference" }, where = shown },
  },
}
