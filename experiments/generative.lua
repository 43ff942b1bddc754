-- Dolgikh's bi-directional generative network on each of its data sets. Its text claims that concepts form in the
-- latent layer without labels, so a linear classifier reads that layer, beside PCA and the untrained weights.
local PROBE_IMAGES = 10000
local shapes2 = preset "generative/cnn-shapes2"

local arms = grid {
  network = {
    preset "generative/cnn-shapes1", shapes2, preset "generative/cnn-shapes-c", preset "generative/cnn-mnist",
  },
  code = {
    { name = "trained", linear_probe = PROBE_IMAGES },
    { name = "untrained", linear_probe = PROBE_IMAGES, epochs = 0, quick = { epochs = 0 } },
    -- No seed changes PCA.
    { name = "PCA", linear_probe = PROBE_IMAGES, pca = PROBE_IMAGES, epochs = 0, seeds = 1, quick = { epochs = 0 } },
  },
}
-- The colour shapes have too many values for PCA.
arms = filter(arms, function(arm) return not (arm.pca and arm.data == "shapes_c") end)

-- DBPC on the same encoder needs a label layer above the latent one. Its layer 6 is the one to compare.
local dbpc = include "lib/untuned_cnn.lua" {
  name = "DBPC on shapes2", data = "shapes2", layers = shapes2.layers .. " fc3", epochs = shapes2.epochs,
  translate = 0, rotate = 0, iterations = 20, beta_r = 1, seeds = 1,
}

local function code_accuracy(run)
  local settings = run:settings()
  if settings.rule ~= "generative" then return nil end
  if (settings.pca or 0) > 0 then return run:metric("test", "linear_accuracy_pca") end
  return run:metric("test", "linear_accuracy", run:layers())
end

local TRAINED = { { code = "trained", rule = "generative" }, dbpc.name }
local ON_SHAPES2 = { "trained generative/cnn-shapes2", dbpc.name }
local NAMES = { [ON_SHAPES2[1]] = "Generative", [dbpc.name] = "DBPC" }

return study {
  title = "The generative network",
  arms = join(arms, { dbpc }),
  seeds = 3,
  quick = { epochs = 5, train_limit = 600, test_limit = 250, seeds = 1 },
  metrics = {
    code_accuracy = { label = "Linear probe", unit = "%", better = "high", compute = code_accuracy },
  },
  report = {
    summary {
      name = "probe", metrics = { "code_accuracy" }, rows = "data", columns = "code", where = { rule = "generative" },
      notes = { "Shapes-1 has only six distinct images, which its test split repeats." },
    },
    summary { metrics = { "correlation", "accuracy" }, rows = { "data", "rule" }, where = TRAINED, best = false },
    summary { name = "psnr", metrics = { "psnr" }, rows = { "data", "rule" }, where = TRAINED, best = false },
    curves { name = "correlation", y = "correlation:6", where = ON_SHAPES2, labels = NAMES },
    reconstructions { where = ON_SHAPES2, panels = "arm", labels = NAMES, width = 3.25 },
    latent { where = ON_SHAPES2[1] },
    generated { where = ON_SHAPES2[1] },
  },
}
