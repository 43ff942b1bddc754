-- filters {}: for each arm, the weights of the first layer's units as images.
local images = require "plots.draw.images"
local looks = require "plots.looks"
local pictures = require "plots.draw.pictures"

local ACROSS = 8

local function make(page, item, arms)
  images.make(page, item, arms, function(run, rows)
    local strips = {}
    for first = 1, #rows, ACROSS do
      strips[#strips + 1] = { table.unpack(rows, first, math.min(#rows, first + ACROSS - 1)) }
    end
    return strips, ("The first %d filters of the first layer, seed %d. Mid-grey is zero."):format(#rows, run.seed)
  end)
end

return {
  help = "Draws the weights of each arm's first link as images.",
  needs = "a first layer that looks like images", of_the_weights = true,
  shares = { looks.FIGURE, looks.PANELS }, fields = {}, check = pictures.check, make = make,
}
