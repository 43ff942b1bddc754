-- generated {}: for each arm whose rule generates, the images that it makes from labels or latent positions.
local metrics = require "report.metrics"
local pictures = require "report.pictures"

local FROM_LABELS = "Generated from each label in turn, seed %d."
local FROM_LATENTS = "Each row is generated along a straight line in the latent space, from an image of one class to "
  .. "an image of the next; seed %d."

local function make(page, item, arms)
  pictures.for_each(page, arms, "generated", function(run, images)
    local classifies = metrics.find({ run.arm }, "accuracy")[1]
    pictures.draw_grid(page, item, run, images, {
      note = (classifies and FROM_LABELS or FROM_LATENTS):format(run.seed),
      label_of = function() return "" end,
    })
  end)
end

return { fields = {}, make = make }
