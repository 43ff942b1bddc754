-- Table IV reconstructs in one pass down. What if a layer is held, and the image is inferred until it explains that
-- layer? Such a descent works on any weights, so backpropagation's network settles too, as the control.
local networks = {
  {
    name = "FCN", seeds = 3, reduced = { epochs = 3, test_limit = 256 },
    quick = { epochs = 1, train_limit = 4000, test_limit = 32, seeds = 1 },
  },
  {
    name = "CNN", seeds = 1, reduced = { epochs = 2, test_limit = 256 },
    quick = { epochs = 1, train_limit = 1000, test_limit = 32 },
  },
}

local function arms_of(network)
  local function method(name, family, reconstruct)
    return preset(("%s/%s-mnist"):format(family, network.name:lower())) {
      name = name, test = reconstruct and { reconstruct = reconstruct },
    }
  end
  return grid {
    network = { network },
    method = {
      method("DBPC, one pass", "tuned"),
      method("DBPC, settled (ours)", "tuned", "settle"),
      method("Backprop, settled", "backprop", "settle"),
    },
  }
end

return study {
  title = "Reconstruction by settling",
  arms = join(arms_of(networks[1]), arms_of(networks[2])),
  report = {
    summary { name = "psnr_released", metrics = { "psnr_released" }, each = "network" },
    summary { name = "psnr", metrics = { "psnr" }, each = "network" },
    summary { name = "iterations", metrics = { "settle_iterations" }, each = "network" },
    lines { name = "by_layer", x = "layer", y = "psnr", by = "method", panels = "network", share_x = false },
    reconstructions { panels = "method", each = "network" },
  },
}
