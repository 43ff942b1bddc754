-- generated {}: for each arm whose rule generates, the images that it makes from labels or latent positions.
local images = require "plots.draw.images"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local pictures = require "plots.draw.pictures"
local tables = require "tables"

local FROM_LABELS = "Generated from each label in turn, seed %d."
local FROM_LATENTS = "Each row is generated along a straight line in the latent space, from an image of one class to "
  .. "an image of the next; seed %d."

local function make(page, item, arms)
  images.make(page, item, arms, function(run, rows)
    return images.strips(rows),
      (metrics.find({ run.arm }, "accuracy")[1] and FROM_LABELS or FROM_LATENTS):format(run.seed)
  end)
end

return { fields = tables.merge(looks.FIGURE, looks.PANELS), check = pictures.check, make = make }
