-- The dense networks of the PCX benchmark, with its seeds 0 to 6. docs/benchmark.md describes the protocol.
local pcx = include "lib/pcx_arms.lua"

-- The winner of tuning/tune_pcx_dbpc.lua on both sets.
local tuned = { name = "DBPC", activation = "leaky", beta_r = 0.003, lr_w = 3e-4 }
-- The winners of tuning/tune_pcx_backprop.lua.
local retuned = {
  mnist = { name = "BP-SE, retuned", activation = "gelu", lr_w = 2e-3 },
  fashion = { name = "BP-SE, retuned", activation = "leaky", lr_w = 2e-3 },
}

local function on(data)
  local methods = pcx.methods("mlp-" .. data)
  methods[#methods + 1] = pcx.dbpc("mlp-" .. data)(tuned)
  methods[#methods + 1] = preset("pcx/mlp-" .. data .. "-bp-se")(retuned[data])
  return grid { data = { data }, method = methods }
end

local best_epoch = { "accuracy", label = "Best epoch, all seeds", epoch = "best" }
local quoted = {
  "accuracy", label = "Quoted, second-hand", quoted = function(arm) return "PCX " .. arm.method, arm.data end,
}

local cross_entropy = { method = { "PC-CE", "BP-CE" } }

return study {
  title = "The PCX benchmark, dense networks",
  base = { seed = 0 },
  seeds = 7,
  arms = join(on "mnist", on "fashion"),
  quick = { epochs = 2, seeds = 2 },
  report = {
    summary {
      title = "The PCX benchmark", each = "data", rows = "method",
      metrics = { pcx.ours, best_epoch, pcx.theirs, quoted },
      notes = { pcx.unreleased, "DBPC and the retuned BP-SE are ours, and were tuned on held-out training images." },
      hide = { "parameters" },
    },
    contrast { each = "data", against = { method = "BP-SE" } },
    contrast { name = "contrast-ce", each = "data", where = cross_entropy, against = { method = "BP-CE" } },
    contrast { name = "contrast-ipc", each = "data", against = { method = "iPC" } },
    ranking { name = "accuracy", each = "data", metrics = { "accuracy" } },
  },
}
