-- The study behind the pictures of docs/reports.md, which are its PNG files at two fifths of their size. It takes a minute.
local small = { layers = "fc64 fc32 fc10", epochs = 8, train_limit = 4000, test_limit = 2000, schedule = "cosine" }
local sweep = { noise = 0, rule = "dbpc" }
local clean = { noise = 0, rule = { "dbpc", "backprop" } }
local few = { noise = 0, rule = { "dbpc", "backprop" }, beta_r = 0.1, lambda_b = { 0, 0.1 } }

return study {
  base = small,
  seeds = 5,
  arms = join(
    grid { lambda_b = { 0, 0.001, 0.01, 0.1 }, beta_r = { 0.1, 1 } },
    { rule = "backprop" },
    { rule = "generative", layers = "fc128 fc2", lr_w = 0.01, seeds = 1 }
  ),
  test = grid { noise = { 0, 0.3 } },
  report = {
    style { notes = false },
    summary { rows = "beta_r", columns = "lambda_b", where = sweep },
    curves { y = "error", where = few },
    lines { x = "lambda_b", by = "beta_r", where = clean },
    heatmap { x = "lambda_b", y = "beta_r", where = sweep },
    tradeoff { x = "psnr:2", by = "beta_r", where = sweep },
    confusion { where = { noise = 0, rule = "backprop" } },
    filters { where = { rule = "backprop" } },
    reconstructions { where = { rule = "dbpc", lambda_b = 0, beta_r = 1 }, panels = "noise" },
    generated { where = { noise = 0, rule = "generative" } },
    latent { where = { rule = "generative" } },
  },
}
