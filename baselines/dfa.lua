-- Direct feedback alignment (Nøkland, arXiv 1609.01596). The output's error goes straight to each hidden layer, through
-- a fixed random matrix.
return rule {
  summary = "direct feedback alignment: the output's error goes straight to every layer",
  settings = { output = "softmax" },
  step = function(net)
    local y = net.forward()
    local error = net.label - y[net.L]
    net.learn(y[net.L], error)
    for l = 2, net.L - 1 do net.learn(y[l], net.matrix("direct" .. l, net.L, l)(error)) end
  end,
}
