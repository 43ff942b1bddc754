-- How many iterations does live DBPC want? Two are the fewest that carry the label's error to the first link.
local forms = {
  { name = "Contrastive" },
  { name = "One phase", contrastive = false },
  { name = "No feedback errors", contrastive = false, lambda_b = 0 },
}

return study {
  title = "Iterations of inference",
  base = include "../lib/small_live.lua",
  seeds = 3,
  arms = grid { form = forms, iterations = { 2, 3, 5, 10 } },
  quick = { epochs = 1, train_limit = 2000, test_limit = 500, seeds = 2 },
  report = {
    summary { rows = "iterations", columns = "form" },
    lines { name = "iterations", x = "iterations", y = "accuracy", by = "form" },
  },
}
