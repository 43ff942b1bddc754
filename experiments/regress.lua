-- For `dbpc regress`. regress.bands.csv holds the bands, and `dbpc regress ... --update` derives them again.
if scale == "full" then
  -- The reported accuracies, with the spread of the reported runs. `seeds=1` checks them in a third of the time.
  local paper = include "lib/paper_arms.lua"
  return study { arms = paper.arms(paper.names()), bands = { metrics = { "accuracy" } } }
end

-- Short runs through each path of the engine: the one sweep and the loop, dense and convolutional. They spell
-- out their settings, so that tuning a preset does not move the bands.
local layers = "fc200 fc100 fc50 fc10"
local beta_r = { 1, 0.2, 0.1, 0.1 }

return study {
  base = { epochs = 1, train_limit = 10000, test_limit = 2000 },
  seeds = 2,
  arms = {
    preset "unmasked/fcn-mnist" { name = "unmasked FCN" },
    { name = "frozen FCN", layers = layers, lr_y = 0.5, beta_r = beta_r, schedule = "cosine", lr_w = 2e-3 },
    {
      name = "live FCN", layers = layers, lr_y = 0.3, beta_r = beta_r, schedule = "cosine", lr_w = 2e-3,
      predictions = "live", iterations = 8, lambda_b = 0.001,
    },
    {
      name = "CNN", layers = "conv8 conv16 fc10", iterations = 5, lr_y = 0.6, beta_r = { 2, 0.3, 0.02 },
      schedule = "cosine", lr_w = 3e-3, train_limit = 5000,
    },
    { name = "PC", rule = "pc", layers = layers, iterations = 8, lr_y = 0.1, schedule = "cosine", lr_w = 2e-3 },
    { name = "backprop", rule = "backprop", layers = layers, schedule = "cosine", lr_w = 2e-3 },
  },
  bands = { seeds = 10, metrics = { "accuracy", "psnr" } },
}
