-- Dolgikh's bi-directional generative network (Research Square, rs-1622673). Each link has forward and backward
-- weights, and training is that of the unfolded autoencoder. The last layer is the latent one.

-- The logits of the pixels.
local function decode(net, y)
  for l = net.L - 1, 2, -1 do y = net.down(l, y) end
  return net.down(1, y, "linear")
end

return rule {
  summary = "Dolgikh's bi-directional generative network",
  settings = {
    l1 = {
      0, help = "The weight of the penalty on latent activity. The loss is the mean cross-entropy of a pixel.", low = 0,
      high = 1e3, by_layer = false, label = "Activity penalty", symbol = "L1", examples = { 0, 0.001 },
      at_test_time = false,
    },
    output = { "linear", help = "The latent layer's activation function.", choices = { "linear", "relu", "sigmoid" } },
    bias = true,
    input_mean = {
      0, help = "This is fixed, because the cross-entropy needs intensities from 0 to 1.", low = 0, high = 0,
    },
    input_std = { 1, help = "This is fixed, as `input_mean` is.", low = 1, high = 1 },
  },
  latent = true,
  feedback = "untied",
  image = "sigmoid",
  reconstructs = "top",
  step = function(net, s)
    local code = net.forward()[net.L]
    local logits = decode(net, code)
    -- The loss is taken times the number of pixels, to keep gradients well above Adam's epsilon.
    net.descend(sum(softplus(logits) - net.image * logits) + net.size[1] * s.l1 * sum(abs(code)))
  end,
  generate = function(net) return sigmoid(decode(net, net.label)) end,
}
