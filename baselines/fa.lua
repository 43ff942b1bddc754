-- Feedback alignment (Lillicrap et al., arXiv 1411.0247). It is backpropagation, but the errors go down through fixed
-- random matrices, and the forward weights come to agree with those.
return rule {
  summary = "feedback alignment: errors go down through fixed random weights",
  settings = { feedback = "random", output = "softmax" },
  step = function(net)
    local y = net.forward()
    local error = net.label - y[net.L]
    for l = net.L, 2, -1 do
      net.learn(y[l], error)
      error = net.back(y[l], error)
    end
  end,
}
