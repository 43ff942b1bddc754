-- filters {}: for each arm, the weights of the first layer's units as images.
local images = require "plots.draw.images"
local looks = require "plots.looks"
local pictures = require "plots.draw.pictures"
local tables = require "tables"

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

return { fields = tables.merge(looks.FIGURE, looks.PANELS), check = pictures.check, make = make }
