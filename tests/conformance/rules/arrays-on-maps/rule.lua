-- No real rule: parameters, states and matrices of maps, under many functions, with several gradients for a link.
return rule { step = function(net)
  local gain, m = net.parameter("gain", 2, 0.7), net.state("m", 3, 0.1)
  local y2 = gain * net.up(1, net.image * net.parameter("pix", 1, 1))
  local y3 = net.up(2, y2 - mean(y2)) - m + net.matrix("lat", 2, 3)(max(y2, 0.05))
  y3 = y3 * (1 + largest(y3)) / (1 + sqrt(sum(y3 ^ 2)))
  net.keep(m, 0.5 * m + 0.5 * min(y3, tanh(y3) * 0.3))
  local o = net.up(3, clip(y3, 0.2)) + net.up(3, abs(y3), "sigmoid")
  net.descend(sum(where(above(o, net.label), 2 * (o - net.label) ^ 2, abs(o - net.label) ^ 1.5)))
  net.learn(net.up(3, y3), 0.1 * sum(y3))
  net.learn(net.up(3, y3), net.label)
  net.learn(net.up(2, y2), net.back(net.up(3, y3), net.label))
end }
