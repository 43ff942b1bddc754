-- recall {}: for each arm and test-time condition, training images above their cues and what is recalled from them.
local images = require "plots.draw.images"
local looks = require "plots.looks"
local pictures = require "plots.draw.pictures"
local results = require "store.results"
local store = require "store.runs"

local STORED, CUE, FIRST = -1, 0, 1

local function arrange(run, rows)
  local strips, has = images.strips(rows), {}
  for _, strip in ipairs(strips) do has[strip.key] = true end
  local unfilled = has[STORED] and "Cue" or "Stored"
  local names = { [STORED] = "Stored", [CUE] = "Cue", [FIRST] = has[CUE] and "Recalled" or unfilled }
  for _, strip in ipairs(strips) do
    local recalled = strip.key >= FIRST and results.value(run, store.measure("train", "recalled", strip.key))
    strip.label = names[strip.key] or "Layer " .. strip.key
    strip.score = recalled and ("%.0f%%"):format(recalled) or nil
  end
  return strips, ("Training images, seed %d. Each percentage is the share of all cues that were recalled."):format(
    run.seed)
end

local function make(page, item, arms)
  images.make(page, item, arms, arrange)
end

return {
  help = "Shows training images, their cues and what is recalled, for each arm and test-time condition.",
  needs = "the setting `recall`",
  shares = { looks.FIGURE, looks.PANELS }, fields = {}, check = pictures.check, make = make,
}
