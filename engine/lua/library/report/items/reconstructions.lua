-- reconstructions {}: for each arm that reconstructs, test images above what each layer makes of them.
local metrics = require "report.metrics"
local pictures = require "report.pictures"
local results = require "report.results"
local store = require "study.store"
local tables = require "tables"

local function make(page, item, arms)
  local able = tables.filter(arms, function(arm) return metrics.find({ arm }, "psnr")[1] end)
  pictures.for_each(page, able, "reconstructions", function(run, images)
    local floor = results.value(run, metrics.floor(store.measure("test", "psnr")))
    pictures.draw_grid(page, item, run, images, {
      note = ("The first test image of each class, seed %d. PSNR is the mean over the test images; all black "
        .. "scores %.1f dB."):format(run.seed, floor),
      label_of = function(layer)
        if layer == 1 then return "Original" end
        return ("Layer %d: %.1f dB"):format(layer, results.value(run, store.measure("test", "psnr", layer)))
      end,
    })
  end)
end

return { fields = {}, make = make }
