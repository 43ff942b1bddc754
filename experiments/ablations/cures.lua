-- The paper's mechanism learns badly for three separate reasons. Each arm adds one cure to the arm before it.
local base = include "../lib/small_live.lua"
base.layers, base.lr_y, base.probes = "2*fc128 fc10", 0.2, "angle"
base.beta_r, base.weight_decay = { 1, "...", 0 }, 0

local forms = {
  { name = "1. As written", lambda_b = 0.1, stabilise = false, contrastive = false },
  { name = "2. No feedback from the label", stabilise = false, contrastive = false },
  { name = "3. And a stable rate", contrastive = false },
  { name = "4. And a free phase" },
  { name = "5. And weight decay", weight_decay = 1 },
  { name = "As 5, with weak reconstruction", weight_decay = 1, beta_r = { 0.3, "...", 0 } },
  { name = "Frozen, no feedback errors", lambda_b = 0, contrastive = false, predictions = "frozen" },
}

return study {
  title = "Three cures for the paper's mechanism",
  base = base,
  seeds = 3,
  arms = grid { form = forms },
  quick = { epochs = 1, train_limit = 2000, test_limit = 500, seeds = 2 },
  report = {
    summary { metrics = { "accuracy", "psnr:2" }, best = false },
    summary { name = "angles", split = "train", metrics = { "angle" }, best = false },
    ranking { name = "cures", metrics = { "accuracy", "angle:2" }, sort = false },
  },
}
