-- Local classifiers (the "pred" loss of Nøkland and Eidnes, arXiv 1901.06656). Each hidden layer learns from a linear
-- classifier of its own, and no error passes between layers.

local function cross_entropy(scores, label)
  local shifted = scores - detach(sum(largest(scores) * scores)) -- so that exp cannot overflow
  return log(sum(exp(shifted))) - sum(label * shifted)
end

return rule {
  summary = "local classifiers: each layer learns from a classifier of its own",
  settings = { output = "softmax" },
  step = function(net)
    local L, y = net.L, net.image
    for l = 2, L - 1 do
      y = net.up(l - 1, y)
      net.descend(cross_entropy(net.matrix("head" .. l, l, L)(y), net.label))
      y = detach(y)
    end
    local output = net.up(L - 1, y)
    net.learn(output, net.label - output)
  end,
}
