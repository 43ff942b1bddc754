-- Depth and width under live DBPC, beside the frozen form without feedback errors.
local base = include "../lib/small_live.lua"
base.layers = function(s) return s.depth .. "*fc" .. s.width .. " fc10" end
base.iterations = function(s) return s.depth + 2 end

local forms = {
  { name = "Live" },
  { name = "Frozen", predictions = "frozen", contrastive = false, lambda_b = 0, lr_y = 0.5 },
}

return study {
  title = "Depth and width",
  base = base,
  seeds = 3,
  arms = grid { form = forms, depth = { 1, 2, 4 }, width = { 16, 32, 64 } },
  quick = { epochs = 1, train_limit = 2000, test_limit = 500, seeds = 2 },
  report = {
    style { labels = { depth = "Hidden layers", width = "Width" } },
    summary { rows = { "form", "width" }, columns = "depth" },
    lines { name = "architectures", x = "depth", y = "accuracy", by = "width", panels = "form" },
  },
}
