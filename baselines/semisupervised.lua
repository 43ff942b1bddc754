-- Backpropagation that can use images without labels. A decoder with weights of its own rebuilds every image from the
-- last hidden layer, and its error trains the classifier's hidden layers too.

local function cross_entropy(logits, label)
  local shifted = logits - detach(sum(largest(logits) * logits)) -- so that exp cannot overflow
  return log(sum(exp(shifted))) - sum(label * shifted)
end

local function squared_error(net, y)
  for l = net.L - 2, 1, -1 do y = net.down(l, y) end
  return sum((net.image - y) ^ 2) / 2
end

return rule {
  summary = "backpropagation with a second loss, for reconstructing the image",
  settings = {
    reconstruction = {
      0.01, help = "The weight of the reconstruction's squared error, which is added to the cross-entropy.", low = 0,
      high = 1e6, by_layer = false, label = "Reconstruction weight", examples = { 0, 0.1 },
    },
    output = { "softmax", help = "The loss is the cross-entropy.", choices = { "softmax" } },
  },
  feedback = "untied",
  image = "linear",
  step = function(net, s)
    local y = net.forward()
    net.descend(net.labelled * cross_entropy(net.up(net.L - 1, y[net.L - 1], "linear"), net.label)
      + s.reconstruction * squared_error(net, y[net.L - 1]))
  end,
}
