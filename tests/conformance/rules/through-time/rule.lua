-- Backpropagation through three turns of a recurrent network, up, down and sideways.
return rule { settings = { "feedback" }, step = function(net)
  local y = net.forward()
  for _ = 1, 3 do
    y[2] = (net.up(1, y[1]) + net.down(2, y[3]) + net.matrix("r", 2, 2)(y[2])) / 2
    y[3] = (net.up(2, y[2]) + net.down(3, y[4]) + net.matrix("r", 2, 2)(y[3])) / 2
    y[4] = net.up(3, y[3])
    net.descend(log(sum(exp(y[4]))) - sum(y[4] * net.label) + sum((net.down(1, y[2], "linear") - y[1]) ^ 2) / 100)
  end
end }
