-- Which of the differences between the paper and its authors' code matter? Each arm starts from the code and
-- changes one of them to what the paper says.
local networks = include "networks.lua"

local changes = {
  { name = "as released" },
  -- Plain SGD cannot undo the gains of 1e-6 that Adam hides, so it needs rates of its own.
  { name = "SGD", optimizer = "sgd", lr_y = 0.5, lr_w = 0.005, beta_c = 1, beta_r = 0.002 },
  { name = "lambda_b = 0.1", lambda_b = 0.1 },
  { name = "live predictions", predictions = "live" },
  -- Without feedback errors nothing moves, so this one is to be read against lambda_b = 0.1.
  { name = "lambda_b = 0.1, settle", lambda_b = 0.1, readout = "settle" },
  { name = "transposed kernels", feedback = "transpose" },
  { name = "batch 64", batch = 64 },
  -- Neither's: it shows what the classes that plain ReLU loses are worth.
  { name = "no output mask", output = "relu_pass" },
}

return study {
  title = "Paper against code",
  seeds = 3,
  arms = grid { network = networks.of "released", change = changes },
  report = {
    summary { metrics = { "accuracy", "psnr:2", "psnr_released:2" } },
    contrast { against = { change = "as released" } },
    lines { x = "change", y = "accuracy", by = "network" },
  },
}
