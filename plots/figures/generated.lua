-- generated {}: for each arm whose rule generates, the images that it makes from labels or latent positions.
local images = require "plots.draw.images"
local looks = require "plots.looks"
local pictures = require "plots.draw.pictures"
local planned = require "store.planned"

local FROM_LABELS = "Generated from each label in turn, seed %d."
local FROM_LATENTS = "Each row is generated from codes on a straight line between those of two test images, seed %d. "
  .. "A rule that draws samples may ignore the codes."

local function make(page, item, arms)
  images.make(page, item, arms, function(run, rows)
    return images.strips(rows),
      (planned.draws(run.arm).latent and FROM_LATENTS or FROM_LABELS):format(run.seed)
  end)
end

return {
  help = "Shows the images that each arm generates.",
  needs = "a rule that generates",
  shares = { looks.FIGURE, looks.PANELS }, fields = {}, check = pictures.check, make = make,
}
