-- muPC (Innocenti et al., arXiv 2505.13124): predictive coding on a residual network whose weights start at deviation 1
-- and whose links are scaled by width and depth. f comes before the weights, and the skip passes it by.

-- Link l's prediction from x, and a function that gives what an error of it asks of x and of the weights.
local function predict(net, l, x)
  local links, width = net.L - 1, net.size[l]
  local hidden = l > 1 and l < links
  if hidden ~= net.skips[l] then
    error(("layer %d does not suit rule mupc, which needs layers such as fc128 8*res(fc128) fc10"):format(l + 1), 0)
  end
  local scale = hidden and (width * links) ^ -0.5 or l == 1 and width ^ -0.5 or 1 / width
  local input = l > 1 and net.f(x) or x
  local product = net.up(l, input, "linear") -- a skip adds `input` to this, where muPC adds x
  local link = { value = hidden and x + scale * (product - input) or scale * product }
  function link.back(e)
    local to_input = net.back(product, e) - (hidden and e or 0)
    return scale * net.back(input, to_input) + (hidden and e or 0)
  end
  function link.learn(e) net.learn(product, scale * e) end
  return link
end

local function forward(net)
  local x = { net.image }
  for l = 1, net.L - 1 do x[l + 1] = predict(net, l, x[l]).value end
  return x
end

return rule {
  summary = "muPC: predictive coding scaled for deep residual networks",
  settings = {
    iterations = 30, lr_w = 0.1,
    lr_y = { 0.5, help = "The learning rate of the activities, which descend the mean energy of a batch." },
    layers = "fc128 29*res(fc128) fc10", init = "normal", init_std = 1, output = "linear",
  },
  forward = forward,
  step = function(net, s)
    assert(s.output == "linear", "rule mupc needs output = linear")
    local L, x, links, e = net.L, forward(net), {}, {}
    x[L] = net.label
    for iteration = 0, s.iterations do
      for l = 2, L do
        links[l] = predict(net, l - 1, x[l - 1])
        e[l] = x[l] - links[l].value
      end
      net.watch(e)
      if iteration == s.iterations then break end
      for l = 2, L - 1 do x[l] = x[l] + s.lr_y[l - 1] / s.batch * (links[l + 1].back(e[l + 1]) - e[l]) end
    end
    for l = 2, L do links[l].learn(e[l]) end
    return x
  end,
}
