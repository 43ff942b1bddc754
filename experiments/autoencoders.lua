-- How well each method rebuilds a test image from a code of 64 units. The dense networks are the PCX benchmark's.
local EPOCHS = 5

-- The benchmark's iPC for Fashion-MNIST. Its lr_y is too large even for the starting weights, so the row named "iPC"
-- takes MNIST's settings on both sets.
local UNSTABLE_IPC = preset "decoder/ipc-mnist" {
  name = "iPC, published for Fashion", activation = "gelu", lr_y = 0.88174, momentum_y = 0.6, lr_w = 5.5069e-5,
  weight_decay = 1.8992e-3,
}

---@param data "mnist"|"fashion"
---@return table[]
local function benchmark_methods(data)
  local decoder, backprop = preset("decoder/fcn-" .. data), preset("autoencoder/fcn-" .. data)
  return {
    decoder { name = "PC" },
    preset("autoencoder/fcn-" .. data) { name = "Backprop, with f", activation = decoder.activation },
    backprop { name = "Backprop, linear" },
  }
end

---@param data "mnist"|"fashion"
---@return table[]
local function short_runs(data)
  local methods = join(benchmark_methods(data), {
    preset "decoder/ipc-mnist" { name = "iPC" },
    preset "generative/cnn-mnist" { name = "Dolgikh", layers = "conv16 pool2 conv8 pool2 fc100 fc64" },
    preset "tuned/fcn-mnist" { name = "DBPC", layers = "2*fc128 fc64 fc10", translate = 0, rotate = 0, beta_r = 1 },
  })
  if data == "fashion" then methods = join(methods, { UNSTABLE_IPC }) end
  return grid { method = methods, data = { data }, length = { { name = "short", reduced = { epochs = EPOCHS } } } }
end

-- The network only gives PCA its count of components, and no seed changes the result.
local pca = preset "autoencoder/fcn-mnist" {
  name = "PCA", epochs = 0, pca = 60000, seeds = 1, quick = { epochs = 0 },
}

return study {
  title = "A code of 64 units",
  arms = join(
    short_runs "mnist", short_runs "fashion",
    grid { method = { pca }, data = { "mnist", "fashion" }, length = { { name = "short" } } },
    grid { method = benchmark_methods "mnist", length = { { name = "full", reduced = { seeds = 1 }, quick = false } } }
  ),
  seeds = 3,
  quick = { epochs = 1, train_limit = 2000, test_limit = 500, seeds = 1 },
  metrics = {
    code_mse = {
      label = "Mean squared error", format = "%.4f", better = "low",
      compute = function(run)
        local settings = run:settings()
        if (settings.pca or 0) > 0 then return run:metric("test", "mse_pca") end
        -- DBPC's last layer is the label, and its code lies below that.
        return run:metric("test", "mse", settings.rule == "dbpc" and run:layers() - 1 or run:layers())
      end,
    },
  },
  report = {
    summary { metrics = { "code_mse" }, rows = "method", columns = "data", where = { length = "short" } },
    summary { name = "full", metrics = { "code_mse" }, rows = { "method", "data" }, where = { length = "full" } },
  },
}
