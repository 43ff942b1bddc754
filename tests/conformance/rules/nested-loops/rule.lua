-- A loop within a loop. Both stop early for some images, and the outer one counts its passes.
local function energy(net, y)
  local total = 0
  for l = 2, net.L do total = total + sum((y[l] - net.up(l - 1, l == 2 and net.image or y[l - 1])) ^ 2) / 2 end
  return total
end
return rule { step = function(net)
  local y = net.forward()
  y[net.L] = net.label
  y.v2, y.v3, y.t = 0 * y[2], 0 * y[3], 0 * sum(y[2])
  y = net.loop(7.5, y, function(x)
    local inner = net.loop(3, { x[2], x[3] }, function(z)
      local g = grad(energy(net, { [2] = z[1], [3] = z[2], [4] = net.label }), z)
      return { z[1] - 0.1 * g[1], z[2] - 0.1 * g[2] }, above(0.5, sum(g[2] ^ 2))
    end)
    local v2, v3 = 0.5 * x.v2 + inner[1] - x[2], 0.5 * x.v3 + inner[2] - x[3]
    return { [2] = x[2] + v2, [3] = x[3] + v3, [4] = x[4], v2 = v2, v3 = v3, t = x.t + 1 }, above(0.002, sum(v3 ^ 2))
  end)
  net.descend(energy(net, y) / y.t)
end }
