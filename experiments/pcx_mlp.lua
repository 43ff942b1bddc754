-- The dense networks of the PCX benchmark, with its seeds 0 to 6. docs/benchmark.md describes the protocol.
local pcx = include "lib/pcx_arms.lua"

-- The winner of tuning/tune_pcx_dbpc.lua on both sets.
local tuned = { name = "DBPC", activation = "leaky", beta_r = 0.003, lr_w = 3e-4 }

local function on(data)
  local methods = pcx.methods("mlp-" .. data)
  methods[#methods + 1] = pcx.dbpc("mlp-" .. data)(tuned)
  return grid { data = { data }, method = methods }
end

local quoted = {
  "accuracy", label = "Quoted, second-hand", quoted = function(arm) return "PCX " .. arm.method, arm.data end,
}

return study {
  title = "The PCX benchmark, dense networks",
  base = { seed = 0 },
  seeds = 7,
  arms = join(on "mnist", on "fashion"),
  quick = { epochs = 2, seeds = 2 },
  report = {
    summary {
      title = "The PCX benchmark", each = "data", rows = "method", metrics = { pcx.ours, pcx.theirs, quoted },
      notes = pcx.notes, hide = { "parameters" },
    },
    contrast { each = "data", against = { method = "BP-SE" } },
    contrast { name = "contrast-ipc", each = "data", against = { method = "iPC" } },
    ranking { name = "accuracy", each = "data", metrics = { "accuracy" } },
  },
}
