-- Difference target propagation (Lee et al., arXiv 1412.7525). Targets go down in place of errors, through a learned
-- inverse of each link. Subtracting what the inverse makes of the real activity cancels the inverse's own fault.

local function distance(prediction, target) return sum((detach(target) - prediction) ^ 2) / 2 end

return rule {
  summary = "difference target propagation: targets go down through learned inverses",
  settings = {
    activation = "tanh", output = "softmax",
    target_step = {
      0.1, help = "The size of the gradient step on the loss that gives the last hidden layer its target.", low = 1e-6,
      high = 100, by_layer = false, examples = { 0.1, 1 },
    },
    inverse_noise = {
      0.3, help = "The standard deviation of the noise on the activities from which an inverse learns.", low = 0,
      high = 100, examples = { 0, 0.3 },
    },
  },
  feedback = "untied",
  step = function(net, s)
    local L, y = net.L, net.forward()
    local error = net.label - y[L]
    net.learn(y[L], error)
    local target = y[L - 1] + s.target_step * net.back(y[L], error)
    for l = L - 1, 2, -1 do
      net.learn(y[l], (target - y[l]) / s.target_step)
      if l == 2 then break end -- the image needs no target
      local noisy = detach(y[l - 1] + s.inverse_noise[l - 1] * randn(y[l - 1]))
      net.descend(distance(net.down(l - 1, detach(net.up(l - 1, noisy))), noisy))
      target = y[l - 1] + net.down(l - 1, target) - net.down(l - 1, y[l])
    end
  end,
}
