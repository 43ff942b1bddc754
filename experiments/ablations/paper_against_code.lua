-- Which of the differences between the paper and its authors' code matter? Each arm starts from the code and
-- changes one of them to what the paper says. All go without the output's mask, since the classes that it loses
-- (lost_classes.lua) would drown every other effect.
local networks = include "../lib/ablation_networks.lua"

local short = { epochs = 1, train_limit = 16000, test_limit = 2000 }

local changes = {
  { name = "none" },
  -- Plain SGD cannot undo the gains of 1e-6 that Adam hides. tuning/tune_sgd.lua chose its rate.
  { name = "SGD", optimizer = "sgd", lr_y = 0.5, lr_w = 0.03, beta_c = 1, beta_r = 0.001 },
  { name = "live", predictions = "live" },
  { name = "transpose", feedback = "transpose" },
  { name = "batch 64", batch = 64 },
  { name = "lambda_b", lambda_b = 0.1 },
  -- Without feedback errors nothing moves, so this one is to be read against the one before.
  { name = "+ settle", lambda_b = 0.1, test = { readout = "settle" } },
}

return study {
  title = "Paper against code",
  base = { output = "relu_pass" },
  seeds = 3,
  arms = grid { network = networks.of("released", { FCN = short, CNN = short }), change = changes },
  report = {
    style { labels = { lambda_b = "feedback errors", ["+ settle"] = "and settling", transpose = "transposed" } },
    summary { metrics = { "accuracy", "psnr:2", "psnr_released:2" }, best = false },
    contrast { against = { change = "none" } },
    lines { name = "accuracy", x = "change", y = "accuracy", by = "network", width = 5.5, height = 2.2 },
  },
}
