-- Forward-forward (Hinton, arXiv 2212.13345). The first hidden layer sees a label beside the image. Each hidden layer
-- learns to be more active for the right label than for a wrong one. The last link is a softmax classifier, which reads
-- the last hidden layer under a neutral label, and whose mistakes supply the wrong labels.

-- A layer passes on only its direction, so that the next must find evidence of its own.
local function normalised(net, l, y) return detach(y / sqrt(sum(y ^ 2) / net.size[l] + 1e-12)) end

local function hidden_layers(net, s, label)
  local from_image = net.up(1, normalised(net, 1, net.image), "linear")
  local from_label = net.matrix("label", net.L, 2)(s.label_strength * label)
  local y = { net.image, net.f(from_image + from_label, net.activation[2]) }
  for l = 3, net.L - 1 do y[l] = net.up(l - 1, normalised(net, l - 1, y[l - 1])) end
  return y
end

local function goodness(net, s, y, l) return sum(y[l] ^ 2) - s.threshold[l - 1] * net.size[l] end

local function classify(net, s)
  local L = net.L
  assert(L > 2, "rule ff needs a hidden layer")
  local y = hidden_layers(net, s, net.zeros(L) + 1 / net.size[L])
  y[L] = net.up(L - 1, normalised(net, L - 1, y[L - 1]))
  return y
end

-- A draw from the classifier's belief, without the right label: the winner of a race of exponential waiting times.
local function wrong_label(net, belief)
  local speed = (belief + 1e-12) / (1e-12 - log(rand(belief)))
  return largest(where(net.label, -1, speed))
end

local function by_goodness(net, s)
  local y, scores = net.forward(), 0
  for class = 0, net.size[net.L] - 1 do
    local tried = hidden_layers(net, s, net.class(class))
    for l = math.min(3, net.L - 1), net.L - 1 do scores = scores + net.class(class) * goodness(net, s, tried, l) end
  end
  local odds = exp(scores - sum(largest(scores) * scores))
  y[net.L] = odds / sum(odds)
  return y
end

return rule {
  summary = "forward-forward: each layer is more active for the right label than for a wrong one",
  settings = {
    threshold = {
      1, help = "The mean squared activity that separates right labels from wrong ones.", low = 0, high = 100,
      at_test_time = false, examples = { 0.5, 1 },
    },
    label_strength = {
      3, help = "Multiplies the label that the first hidden layer sees.", low = 0, high = 1000, by_layer = false,
      at_test_time = false, examples = { 1, 3 },
    },
    classifier = {
      "goodness", help = "`goodness` tries every label on a test image. `softmax` classifies it in one pass.",
      choices = { "goodness", "softmax" },
    },
    output = { "softmax", help = "The last link is a softmax classifier.", choices = { "softmax" } },
  },
  forward = classify,
  step = function(net, s)
    local belief = net.forward()[net.L]
    net.learn(belief, net.label - belief)
    local right, wrong = hidden_layers(net, s, net.label), hidden_layers(net, s, wrong_label(net, belief))
    for l = 2, net.L - 1 do
      net.descend(softplus(-goodness(net, s, right, l)) + softplus(goodness(net, s, wrong, l)))
    end
  end,
  readout = function(net, s) return s.classifier == "goodness" and by_goodness(net, s) or net.forward() end,
}
