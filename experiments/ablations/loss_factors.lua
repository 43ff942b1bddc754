-- What does reconstruction cost in accuracy? Feedback errors act on the activities through lambda_b, and on the
-- weights through beta_r. Neither acts on the last link.
local base = include "../lib/small_live.lua"
base.lambda_b = function(s) return { s.on_activities, "...", 0 } end
base.beta_r = function(s) return { s.on_weights, "...", 0 } end

return study {
  title = "The two loss factors",
  base = base,
  seeds = 3,
  arms = grid { on_activities = { 0, 0.01, 0.1, 0.5 }, on_weights = { 0.03, 0.3, 3 } },
  quick = { epochs = 1, train_limit = 2000, test_limit = 500, seeds = 2 },
  report = {
    style { labels = { on_activities = "λ" .. subscript "b", on_weights = "β" .. subscript "r" } },
    summary { rows = "on_weights", columns = "on_activities" },
    summary { name = "psnr", metrics = { "psnr:2" }, rows = "on_weights", columns = "on_activities" },
    lines { name = "accuracy", x = "on_activities", y = "accuracy", by = "on_weights" },
    tradeoff { name = "tradeoff", x = "psnr:2", y = "accuracy", by = "on_activities" },
  },
}
