-- Which rules still learn in a deep residual network, and how far down do their errors reach? Each rule gets three
-- rates at each depth, a factor of four apart, and its best on held-out images runs for one epoch.

-- An error falls one layer an iteration. Within 32 it is far below what float32 holds, so more would only cost time.
local function one_for_each_layer(s) return math.min(s.depth, 32) end

local methods = {
  { name = "PC", rule = "pc", iterations = one_for_each_layer, lr_y = 0.1, rate = 1e-3 },
  { name = "nudged PC", rule = "nudged", iterations = one_for_each_layer, lr_y = 0.1, rate = 1e-3 },
  -- Every error moves the output through the skips, so at a fixed lr_e the deepest networks' inference explodes.
  { name = "ePC", rule = "epc", iterations = 8, lr_e = function(s) return 0.04 / s.depth end, rate = 1e-3 },
  { name = "μPC", rule = "mupc", iterations = one_for_each_layer, rate = 0.1 },
  -- Its iterations have a closed form and cost nothing, so it takes enough to reach the image.
  { name = "DBPC", rule = "dbpc", iterations = function(s) return 3 * s.depth end, lr_y = 0.5, rate = 1e-3 },
  { name = "backpropagation", rule = "backprop", rate = 1e-3 },
}

return tune {
  title = "Rules by depth",
  base = {
    layers = function(s) return ("fc64 %d*res(fc64) fc10"):format(s.depth - 1) end,
    lr_w = function(s) return s.rate * s.factor end,
    probes = function(s) return s.depth == 32 and s.rule ~= "backprop" and "energy" or "" end,
    output = "linear", batch = 64, input_mean = 0.1307, input_std = 0.3081, schedule = "cosine", epochs = 1,
  },
  arms = grid { method = methods, depth = { 4, 8, 16, 32, 64, 128 }, factor = { 0.25, 1, 4 } },
  by = { "method", "depth" },
  validation = 1000,
  trial = { seeds = 1, train_limit = 8000, test_limit = 10 },
  seeds = 3,
  quick = { seeds = 1, train_limit = 640, test_limit = 100, validation = 100 },
  metrics = {
    -- A curve ends where the error is exactly zero.
    log_energy = function(run, layer)
      local s = run:settings()
      local energy = s.probes == "energy" and run:metric("train", "energy_up_" .. s.iterations, layer) or 0
      return energy > 0 and math.log(energy, 10) or nil
    end,
  },
  report = {
    summary { name = "depth", rows = "method", columns = "depth" },
    lines { name = "accuracy", x = "depth", y = "accuracy", by = "method", log_x = true },
    lines {
      name = "errors", x = "layer", y = "log_energy", by = "method", where = { depth = 32, probes = "energy" },
      y_label = "Error's energy (log₁₀)", notes = false,
    },
  },
}
