-- Which of the differences between the paper and its authors' code matter? Each arm starts from the code and
-- changes one of them to what the paper says. All go without the output's mask, since the classes that it loses
-- (lost_classes.lua) would drown every other effect.
local networks = include "networks.lua"

local fcn, cnn = table.unpack(networks.of("released", {
  FCN = { epochs = 1, train_limit = 20000 }, CNN = { epochs = 1, train_limit = 20000 },
}))

local function changes(network, sgd_rate)
  return grid {
    network = { network },
    change = {
      { name = "none" },
      -- Plain SGD cannot undo the gains of 1e-6 that Adam hides. tuning/tune_sgd.lua chose its rate.
      { name = "SGD", optimizer = "sgd", lr_y = 0.5, lr_w = sgd_rate, beta_c = 1, beta_r = 0.001 },
      { name = "live", predictions = "live" },
      { name = "transpose", feedback = "transpose" },
      { name = "batch 64", batch = 64 },
      { name = "lambda_b", lambda_b = 0.1 },
      -- Without feedback errors nothing moves, so this one is to be read against the one before.
      { name = "+ settle", lambda_b = 0.1, test = { readout = "settle" } },
    },
  }
end

return study {
  title = "Paper against code",
  base = { output = "relu_pass", test_limit = 2000 },
  seeds = 3,
  arms = join(changes(fcn, 0.01), changes(cnn, 0.01)),
  report = {
    summary { metrics = { "accuracy", "psnr:2", "psnr_released:2" } },
    contrast { against = { change = "none" } },
    lines { x = "change", y = "accuracy", by = "network" },
  },
}
