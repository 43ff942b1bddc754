-- Difference target propagation on maps. The way down from layer 2 is never learnt, so l2 leaves it alone.
return rule { settings = { "feedback" }, step = function(net)
  local y = net.forward()
  local t = y[net.L] + 0.5 * (net.label - y[net.L])
  for l = net.L - 1, 1, -1 do
    net.descend(sum((net.up(l, detach(y[l])) - detach(t)) ^ 2) / 20)
    if l > 1 then
      net.descend(sum((net.down(l, detach(y[l + 1])) - detach(y[l])) ^ 2) / 50)
      t = y[l] + net.down(l, t) - net.down(l, y[l + 1])
    end
  end
end }
