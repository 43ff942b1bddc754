-- Chooses the FCN presets on held-out images. Each rule gets twelve candidates: three rates, two decays, and
-- two values of the setting that it is most sensitive to.
local function candidates(arm, rates, own)
  return cross({ arm }, cross(grid { lr_w = rates, weight_decay = { 0, 0.05 } }, grid(own)))
end

return tune {
  title = "Tuning the FCN",
  arms = join(
    candidates(preset "tuned/fcn-mnist" { beta_r = { 1, 0.2, 0.1, 0.1 } }, { 5e-4, 1e-3, 2e-3 },
      { output = { "relu_pass", "softmax" } }),
    candidates(preset "backprop/fcn-mnist", { 5e-4, 1e-3, 2e-3 }, { init = { "he", "balanced" } }),
    candidates(preset "pc/fcn-mnist", { 3e-4, 6e-4, 1.2e-3 }, { output = { "linear", "softmax" } })
  ),
  by = "rule",
  validation = 5000,
  trial = { epochs = 6, seeds = 1, test_limit = 100 },
  rungs = { 2 },
  keep = 1 / 3,
  seeds = 0,
  quick = { train_limit = 2000 },
}
