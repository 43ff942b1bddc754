-- Does an L1 term on the activities silence more units, and what does it cost? The rule and the metric are both Lua.
--   dbpc run experiments/examples/sparsity.lua
return study {
  base = preset "tuned/fcn-mnist",
  seeds = 5,
  quick = { epochs = 1, train_limit = 4000, test_limit = 1000, seeds = 3 },
  -- DBPC has no l1, so it trains once.
  arms = grid {
    method = { { name = "DBPC", rule = "dbpc" }, { name = "L1", rule = "../rules/dbpc_l1.lua" } },
    l1 = { 0.00003, 0.0001 },
  },
  metrics = {
    sparsity = {
      label = "Silent units", unit = "%", better = "high",
      compute = function(run, layer)
        if layer < run:layers() then return 100 * run:activities(layer):eq(0):mean() end
      end,
    },
  },
  report = {
    summary { metrics = { "accuracy", "sparsity" } },
    lines { x = "layer", y = "sparsity" },
    contrast { against = "DBPC", metric = "sparsity:2" },
  },
}
