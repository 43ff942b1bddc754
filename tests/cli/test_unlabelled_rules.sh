#!/usr/bin/env bash
# The rules that learn without labels, each against a result that is known by other means. The decoder's plain step is
# held to PCX's own in tests/conformance/peers.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

easy_data
mkdir two
for _ in {1..20}; do printf '%s\n' 0,255,0,255,0 1,0,255,0,255; done | tee two/test.csv >two/train.csv

cat >check.lua <<'LUA'
local function trained(settings)
  settings.threads, settings.data = 1, settings.data or "easy"
  local run = create(settings)
  while run:epoch() do end
  return run
end
local function distance(a, b) return (a - b):abs():max() end
local function near(value, wanted, tolerance, what)
  assert(math.abs(value - wanted) <= tolerance, ("%s is %g, not %g"):format(what, value, wanted))
end

-- iPC moves the weights and the code together, from the same errors.
local ipc = create {
  rule = "decoder", incremental = true, data = "easy", layers = "fc3", bias = false, batch = 120, epochs = 1,
  iterations = 3, lr_y = 0.3, optimizer = "sgd", lr_w = 0.5, threads = 1,
}
local x, w = ipc:activities(1, { split = "train" }):flat(), ipc:weights(1)
local code = x:dot(w:t()) * 0
for _ = 1, 3 do
  local error = x - code:dot(w)
  code, w = code + error:dot(w:t()) * 0.3, w + code:t():dot(error) * (0.5 / 120)
end
ipc:epoch()
near(distance(ipc:weights(1), w), 0, 1e-5, "iPC's distance from its equations")

-- A memory of two images completes each from its upper half, and takes noise out only if the cue may move.
local function memory(changes)
  changes.rule, changes.data, changes.layers, changes.fill, changes.recall = "decoder", "two", "fc1", "rule", 40
  changes.epochs, changes.batch, changes.lr_w, changes.lr_y, changes.test_iterations = 30, 4, 0.02, 0.01, 500
  return trained(changes):metric("train", "recall_mse", 1)
end
near(memory { hide = "lower" }, 0, 1e-3, "the error of a completed image")
assert(memory { noise = 0.2, denoise = true } < 0.7 * memory { noise = 0.2 }, "the noise stays in the cue")

-- The best linear autoencoder is PCA.
local linear = trained {
  rule = "autoencoder", layers = "fc8 fc3", activation = "linear", epochs = 30, batch = 10, lr_w = 0.02,
  schedule = "cosine", pca = 120,
}
near(linear:metric("test", "mse", 3) / linear:metric("test", "mse_pca"), 1, 0.02, "its error over PCA's")

-- PCA is given the image that the network is given.
local function pca_error(fill)
  local run = trained { rule = "autoencoder", layers = "fc16", epochs = 0, pca = 120, hide = "lower", fill = fill }
  return run:metric("test", "mse_pca") / run:metric("test", "mse", 1)
end
for _, fill in ipairs { "zero", "mean", "neighbours" } do near(pca_error(fill), 1, 1e-3, "full PCA's share") end

-- From rest, no error passes a ReLU, so every image gets the same code.
assert(trained { rule = "decoder", layers = "fc8 fc3", epochs = 1 }:outcome() == "collapsed")
assert(trained { rule = "decoder", layers = "fc8 fc3", epochs = 1, activation = "tanh" }:outcome() == "done")

-- With no weights, the posterior is the prior, so Monte Carlo PC must draw unit Gaussians at any momentum.
for _, momentum in ipairs { 0, 0.9 } do
  local idle = create {
    rule = "mcpc", data = "easy", layers = "fc50", activation = "linear", init_gain = 0, iterations = 200,
    lr_y = 0.03, momentum_y = momentum, threads = 1,
  }
  near(idle:activities(2):std(), 1, 0.03, "the deviation of the posterior")
end
-- Trained on two images, it draws both, and little else.
local sampler = trained {
  rule = "mcpc", data = "two", layers = "fc8 fc2", epochs = 30, batch = 10, iterations = 50, lr_y = 0.01, lr_w = 0.03,
  pixel_variance = 0.1,
}
local first_pixel = sampler:samples(400):flat():t()[1]
assert(first_pixel:gt(0.8):mean() > 0.25 and first_pixel:lt(0.2):mean() > 0.25, "a mode is missing from the samples")

-- Without its second loss, the semi-supervised rule is backpropagation. With it, unlabelled images teach.
local function classifier(changes)
  changes.layers, changes.epochs, changes.optimizer, changes.lr_w = "fc8 fc4", 2, "sgd", 0.1
  return trained(changes)
end
local backprop = classifier { rule = "backprop" }:weights(1)
near(distance(classifier { rule = "semisupervised", reconstruction = 0 }:weights(1), backprop), 0, 1e-5,
  "its distance from backpropagation")
local function reconstruction_error(few)
  few.rule, few.reconstruction, few.batch = "semisupervised", 0.3, 4
  return classifier(few):metric("test", "mse", 2)
end
assert(reconstruction_error { labels_per_class = 1 } < 0.7 * reconstruction_error { per_class = 1 })
LUA
dbpc run check.lua

# A noisy readout draws the same noise in `eval`, for the training images that a probe is fitted on too.
echo 'return { rule = "mcpc", data = "easy", layers = "fc8 fc4", epochs = 2, iterations = 3, linear_probe = 20 }' >noisy.lua
dbpc train noisy.lua --out noisy
dbpc eval noisy --out noisy_again
equal "$(cell noisy_again/metrics.csv value metric=linear_accuracy)" "$(cell noisy/metrics.csv value metric=linear_accuracy)"

# A metric may train a judge of its own, on a known data set, whatever the command line changes.
cat >judged.lua <<'LUA'
return study {
  base = { rule = "mcpc", data = "two", layers = "fc2", epochs = 1, iterations = 2 }, seeds = 1,
  metrics = { judge_epochs = function()
    return create { data = "shapes1", layers = "fc3", epochs = 7, threads = 1 }:settings().epochs
  end },
  report = { summary { metrics = { "judge_epochs" } } },
}
LUA
dbpc run judged.lua epochs=2
equal "$(cell results/judged/summary.csv mean metric=judge_epochs)" 7
sed -i s/shapes1/easy/ judged.lua
refuses "a stored value would not follow it" run judged.lua
