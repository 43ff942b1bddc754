-- Forward-forward against the hardest wrong class. Its best two scores may lie too close for accuracy to be checked.
local function goodness(net, label)
  local x, g = net.image + net.matrix("embed", net.L, 1)(label), {}
  for l = 1, net.L - 2 do
    x = detach(x)
    x = net.up(l, x / sqrt(sum(x ^ 2) + 1e-4))
    g[l] = sum(x ^ 2)
  end
  return g
end
local function scores(net)
  local total = 0
  for k = 0, 9 do for _, g in ipairs(goodness(net, net.class(k))) do total = total + g * net.class(k) end end
  return total
end
return rule { step = function(net)
  local wrong = largest(detach(scores(net)) - 1e3 * net.label)
  local good, bad = goodness(net, net.label), goodness(net, wrong)
  for l = 1, #good do net.descend(softplus(2 - good[l]) + softplus(bad[l] - 2)) end
end, readout = function(net) local y = net.forward(); y[net.L] = scores(net); return y end }
