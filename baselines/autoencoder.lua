-- An autoencoder that backpropagation trains on the squared error. The way down mirrors the way up, with weights of
-- its own. It is what the PCX benchmark (Pinchetti et al., arXiv 2407.01163) compares its decoder with.
return rule {
  summary = "an autoencoder, trained by backpropagation",
  settings = {
    output = { "linear", help = "The code has no activation function.", choices = { "linear" } }, bias = true,
  },
  latent = true,
  feedback = "untied",
  image = "linear",
  reconstructs = "top",
  step = function(net)
    local y = net.forward()[net.L]
    for l = net.L - 1, 1, -1 do y = net.down(l, y) end
    net.descend(sum((net.image - y) ^ 2) / 2)
  end,
}
