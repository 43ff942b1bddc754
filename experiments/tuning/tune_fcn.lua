-- Chooses the presets of Table I's FCN on held-out images.
local searches = include "../lib/searches.lua"

local function trial() return { epochs = 6, validation = 5000, test_limit = 100 } end

-- Each rule gets twelve: three rates, two decays, and two values of the setting that it is most sensitive to.
local function candidates(arm, rates, own)
  return cross({ arm }, grid { lr_w = rates, weight_decay = { 0, 0.05 } }, grid(own))
end

local dbpc = preset "tuned/fcn-mnist" { name = "DBPC", beta_r = { 1, 0.2, 0.1, 0.1 } }
local rates = {
  name = "rates:", trial = trial(), keep = 1 / 3,
  arms = join(
    candidates(dbpc, { 5e-4, 1e-3, 2e-3 }, { output = { "relu_pass", "softmax" } }),
    candidates(preset "backprop/fcn-mnist" { name = "backprop" }, { 5e-4, 1e-3, 2e-3 },
      { init = { "he", "balanced" } }),
    candidates(preset "pc/fcn-mnist" { name = "PC" }, { 3e-4, 6e-4, 1.2e-3 }, { output = { "linear", "softmax" } })
  ),
}

local reconstruction = {
  name = "reconstruction:", trial = trial(), score = searches.accuracy_and_psnr(50),
  arms = {
    dbpc { name = "strong" },
    dbpc { name = "first layer alone", beta_r = { 1, 0.02, 0.01, 0.01 } },
    dbpc { name = "moderate", beta_r = { 0.2, 0.02, 0.01, 0.01 } },
    dbpc { name = "weak", beta_r = { 0.05, 0.02, 0.01, 0.01 } },
  },
}

return tune(searches.in_stages {
  title = "Tuning the FCN", by = "rule", rungs = { 2 }, quick = { train_limit = 2000 },
  rates, reconstruction,
})
