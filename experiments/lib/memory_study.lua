-- What an associative memory recalls from noisy cues and from half an image. The cues themselves are scored too.
local source = include "cifar10_source.lua"

---@param memory table a preset
---@return table # the fields of a study
return function(memory)
  local recalled = { name = source.marked "recalled" }
  local cue = {
    name = source.marked "cue itself", epochs = 0, test_iterations = 0, init_bias = "zero",
    quick = { epochs = 0, test_iterations = 0 },
  }
  return {
    title = "Associative memory",
    base = memory,
    seeds = 3,
    quick = { epochs = 50, test_iterations = 300, seeds = 1 },
    arms = { recalled, cue },
    test = grid {
      cue = {
        { name = "noise 0.1", noise = 0.1, denoise = true },
        { name = "noise 0.2", noise = 0.2, denoise = true },
        { name = "upper half", hide = "lower" },
      },
    },
    report = {
      summary { metrics = { "recalled:1", "recall_mse:1" }, rows = { "cue", "name" }, best = false },
      recall { where = function(arm) return arm.epochs > 0 end, panels = "cue", panel_columns = 1 },
    },
  }
end
