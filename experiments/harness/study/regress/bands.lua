-- The bands that `dbpc regress` checks against: their edges, and whether they can catch anything.
local metrics = require "plots.metrics"
local recorded = require "study.regress.recorded"
local results = require "store.results"
local store = require "store.runs"
local tables = require "tables"

local bands = {}

---@class Band a row of STUDY.bands.csv
---@field scale string
---@field arm string
---@field metric string
---@field layer integer?
---@field seeds integer
---@field mean number
---@field sd number
---@field run string

---@type Form
bands.FORM = {
  ending = ".bands.csv",
  columns = { "scale", "arm", "metric", "layer", "seeds", "mean", "sd", "run" },
  kinds = { metric = "text", layer = "whole?", seeds = "whole", mean = "number", sd = "number", run = "text?" },
}

local DEFAULT_WIDTH, FEW_SEEDS = 4, 5
local ROUNDING = 1e-3 -- of the mean: other processors round differently, even where seeds agree
-- How far a band may go, as a share of the way from its mean to what no learning scores.
local ACCURACY_REACH, OTHER_REACH = 1 / 3, 1 / 2
local LUCK = 3 -- sampling errors by which guessing may beat chance

local function is_accuracy(kind)
  return kind.needs_labels and kind.unit == "%" and kind.better == "high"
end

---@param band Band|Measure
---@return string # such as "psnr:2"
function bands.name(band)
  return store.spec(band.metric, band.layer)
end

local function sampling_error(arm, accuracy)
  return math.sqrt(accuracy * (100 - accuracy) / arm.test_images)
end

---A few seeds can agree by luck. For accuracy, the test set's own sampling error then sets a least spread.
---@param study Study
---@param arm Measured
---@param measure Measure
---@return Band? # nil where one seed gives no spread
function bands.derive(study, arm, measure)
  local estimate = results.estimate(arm, measure)
  local sd = estimate.sd
  if measure.metric == metrics.HEADLINE and estimate.count < FEW_SEEDS then
    sd = math.max(sd or 0, sampling_error(arm, estimate.mean))
  end
  return sd and {
    scale = study.scale, arm = recorded.name(arm), metric = measure.metric, layer = measure.layer,
    seeds = estimate.count, mean = estimate.mean, sd = sd, run = store.short(arm.runs[1].id),
  }
end

-- What a network that has learnt nothing scores, and the widest margin that keeps the band clear of it.
local function floor_of(study, arm, band)
  local kind = metrics.about(band.metric, study)
  if is_accuracy(kind) then
    local of_one_guess = store.record(study, arm.runs[1]).chance or 100 / arm.classes
    local chance = math.min(100, of_one_guess * (kind.guesses or 1))
    local lead = band.mean - chance
    return chance, "chance", lead > LUCK * sampling_error(arm, chance) and ACCURACY_REACH * lead or 0
  end
  local floor = kind.floor_of and band.metric or kind.floors[1]
  local score = floor and results.estimate(arm, store.measure("test", floor)).mean
  if score then
    local lead = kind.better == "low" and score - band.mean or band.mean - score
    return score, "the score of " .. metrics.about(floor).floor_of, OTHER_REACH * math.max(0, lead)
  end
  return 0, "zero", OTHER_REACH * math.abs(band.mean)
end

---@class Edges
---@field band Band
---@field kind Metric
---@field low number
---@field high number
---@field floor string in words
---@field allowed number the widest margin that still tells learning from none; 0 if the mean itself does not
---@field margin number

---The margin is `width` standard errors of the difference between the band's mean and that of `seeds` runs.
---@param study Study
---@param arm Measured
---@param band Band
---@param seeds integer
---@return Edges
function bands.edges(study, arm, band, seeds)
  local width = study.declaration.bands.width or DEFAULT_WIDTH
  local margin = math.max(width * band.sd * math.sqrt(1 / band.seeds + 1 / seeds), ROUNDING * math.abs(band.mean))
  local floor, name, allowed = floor_of(study, arm, band)
  return {
    band = band, low = band.mean - margin, high = band.mean + margin, margin = margin, allowed = allowed,
    floor = ("%s (%.4g)"):format(name, floor), kind = metrics.about(band.metric, study),
  }
end

---The one that best tells learning from none.
---@param list Edges[]
---@return Edges?
function bands.keenest(list)
  local ranked = tables.merge(list)
  local function keenness(edges) return edges.allowed > 0 and edges.allowed / edges.margin or 0 end
  table.sort(ranked, function(a, b) return keenness(a) > keenness(b) end)
  return ranked[1]
end

---Picks the band of an arm that vouches for its learning, and cuts it off where it no longer would.
---@param list Edges[]
---@return Edges
function bands.anchor(list)
  local function is_headline(edges) return edges.band.metric == metrics.HEADLINE end
  local anchor = tables.find(list, is_headline) or bands.keenest(list)
  local mean = anchor.band.mean
  anchor.low = math.max(anchor.low, mean - anchor.allowed)
  if anchor.kind.better == "low" then anchor.high = math.min(anchor.high, mean + anchor.allowed) end
  return anchor
end

---@param edges Edges
---@return string? # why a network that has learnt little could pass, and what to do about it
function bands.weakness(edges)
  local band = edges.band
  if edges.allowed == 0 then
    return ("%s is %.4g, which is no better than %s. Train for longer, test on more images, or leave it out"):format(
      bands.name(band), band.mean, edges.floor)
  elseif edges.margin > edges.allowed then
    local rises = edges.kind.better == "low" and edges.kind.floors[1]
    local limit = rises and band.mean + edges.allowed or band.mean - edges.allowed
    return ("the band of %s, %.4g to %.4g, reaches %s towards %s, and may go no further than %.4g. To narrow it, "
      .. "train until the seeds agree, use more seeds (both `seeds` and `bands.seeds`) or test images, or lower "
      .. "`bands.width`"):format(bands.name(band), edges.low, edges.high, rises and "up" or "down", edges.floor, limit)
  end
end

---Nothing says what an untrained network scores on the loss or a study's own metric, so its accuracy must vouch.
---@param study Study
---@param arm Measured
---@param rows Band[] the arm's
---@return string? # why those may be the numbers of a network that has learnt nothing
function bands.unlearnt(study, arm, rows)
  local mean = results.estimate(arm, store.measure("test", metrics.HEADLINE)).mean
  local function has_floor(band)
    local kind = metrics.about(band.metric, study)
    return is_accuracy(kind) or kind.reconstruction and kind.better
  end
  if not mean or tables.find(rows, has_floor) then return nil end
  local edges = bands.edges(study, arm, { metric = metrics.HEADLINE, mean = mean, sd = 0, seeds = 1 }, 1)
  return edges.allowed == 0 and bands.weakness(edges) or nil
end

return bands
