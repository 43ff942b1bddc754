-- reconstructions {}: for each arm and test-time condition, test images above what each layer makes of them.
local images = require "plots.draw.images"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local pictures = require "plots.draw.pictures"
local results = require "store.results"
local store = require "store.runs"

local ORIGINAL, WITH_HOLES, SEEN = -1, 0, 1
local LABEL = 2 -- the column of reconstructions.csv
local SCORE = metrics.about(metrics.COMPANION)

local function with_unit(score)
  return ("%.1f %s"):format(score, SCORE.unit)
end

local function arrange(run, rows)
  local strips, has = images.strips(rows), {}
  for _, strip in ipairs(strips) do has[strip.key] = true end
  local seen = has[ORIGINAL] and "Input" or "Original"
  local names = { [ORIGINAL] = "Original", [WITH_HOLES] = "Input", [SEEN] = has[WITH_HOLES] and "Filled in" or seen }
  for _, strip in ipairs(strips) do
    local score = strip.key >= SEEN and results.value(run, store.measure("test", SCORE.name, strip.key))
    strip.label, strip.score = names[strip.key] or "Layer " .. strip.key, score and with_unit(score) or nil
  end
  local is_labelled = rows[1][LABEL] ~= pictures.NO_LABEL
  local note = ("The first test image%s, seed %d."):format(is_labelled and " of each class" or "s", run.seed)
  local measure = store.measure("test", SCORE.name)
  local floor, limit = results.value(run, store.measure("test", SCORE.floors[1])), metrics.limit(run.arm, measure)
  if not floor then return strips, note end
  return strips, note .. (" %s is the mean over the %stest images; %s scores %s."):format(SCORE.label,
    limit and ("first %d "):format(limit) or "", metrics.about(SCORE.floors[1]).short:lower(), with_unit(floor))
end

local function make(page, item, arms)
  images.make(page, item, arms, arrange)
end

return {
  help = "Shows test images and their reconstructions from each layer, for each arm and test-time condition.",
  needs = "a rule that reconstructs",
  shares = { looks.FIGURE, looks.PANELS }, fields = {}, check = pictures.check, make = make,
}
