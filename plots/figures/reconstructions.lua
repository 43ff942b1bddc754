-- reconstructions {}: for each arm and test-time condition, test images above what each layer makes of them.
local images = require "plots.draw.images"
local looks = require "plots.looks"
local pictures = require "plots.draw.pictures"
local results = require "store.results"
local store = require "store.store"
local tables = require "tables"

local ORIGINAL, WITH_HOLES, SEEN = -1, 0, 1

local function arrange(run, rows)
  local strips, has = images.strips(rows), {}
  for _, strip in ipairs(strips) do has[strip.key] = true end
  local names = {
    [ORIGINAL] = "Original", [WITH_HOLES] = "Input",
    [SEEN] = has[WITH_HOLES] and "Filled in" or has[ORIGINAL] and "Input" or "Original",
  }
  for _, strip in ipairs(strips) do
    local psnr = strip.key >= SEEN and results.value(run, store.measure("test", "psnr", strip.key))
    strip.label, strip.score = names[strip.key] or "Layer " .. strip.key, psnr and ("%.1f dB"):format(psnr) or nil
  end
  local floor = results.value(run, store.measure("test", "psnr_black"))
  return strips, ("The first test image of each class, seed %d."):format(run.seed)
    .. (floor and (" PSNR is the mean over the test images; all black scores %.1f dB."):format(floor) or "")
end

local function make(page, item, arms)
  images.make(page, item, arms, arrange)
end

return { fields = tables.merge(looks.FIGURE, looks.PANELS), check = pictures.check, make = make }
