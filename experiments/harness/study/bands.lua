-- The bands that `dbpc regress` checks against: their file, their edges, and whether they can catch anything.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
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

local COLUMNS = { "scale", "arm", "metric", "layer", "seeds", "mean", "sd", "run" }
local STANDARD_WIDTH, FEW_SEEDS = 4, 5
local ROUNDING = 1e-3 -- of the mean: other processors round differently, even where seeds agree
-- How far a band may go, as a share of the way from its mean to what no learning scores.
local ACCURACY_REACH, OTHER_REACH = 1 / 3, 1 / 2
local WITH_FLOORS = { "^accuracy", "psnr", "^ssim", "^correlation" }
local LUCK = 3 -- sampling errors by which guessing may beat chance

---@param path string
---@return Band[]
function bands.read(path)
  local rows = files.exists(path) and csv.records(csv.parse(files.read(path), path)) or {}
  for _, band in ipairs(rows) do
    for _, key in ipairs { "seeds", "mean", "sd" } do
      band[key] = tonumber(band[key] or "")
      if not band[key] or math.abs(band[key]) == math.huge or key == "seeds" and band.seeds < 1 then
        check.bad_input("%s is damaged: a row has no %s", path, key)
      end
    end
    if not (band.scale and band.arm and band.metric) then check.bad_input("%s is damaged: a row has no name", path) end
    band.layer = band.layer and math.tointeger(tonumber(band.layer))
  end
  return rows
end

---@param path string
---@param rows Band[]
function bands.write(path, rows)
  files.write(path, csv.format(COLUMNS, rows))
end

---@param band Band|Measure
---@return string # such as "psnr:2"
function bands.name(band)
  return band.metric .. (band.layer and ":" .. band.layer or "")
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
  if measure.metric == "accuracy" and estimate.count < FEW_SEEDS then
    sd = math.max(sd or 0, sampling_error(arm, estimate.mean))
  end
  return sd and {
    scale = study.scale, arm = csv.inert(arm.name), metric = measure.metric, layer = measure.layer,
    seeds = estimate.count, mean = estimate.mean, sd = sd, run = store.short(arm.runs[1].id),
  }
end

-- What a network that has learnt nothing scores, and the widest margin that keeps the band clear of it.
local function floor_of(study, arm, band)
  if band.metric == "accuracy" or band.metric == "linear_accuracy" or band.metric:find "^accuracy_task%d" then
    local chance = store.record(study, arm.runs[1]).chance or 100 / arm.classes
    local lead = band.mean - chance
    return chance, "chance", lead > LUCK * sampling_error(arm, chance) and ACCURACY_REACH * lead or 0
  end
  local black = band.metric:find "^psnr" and results.estimate(arm, store.measure("test",
    band.metric:find "^psnr_released" and "psnr_released_black" or "psnr_black")).mean
  if black then return black, "a black image's score", OTHER_REACH * math.max(0, band.mean - black) end
  return 0, "zero", OTHER_REACH * math.abs(band.mean)
end

---@class Edges
---@field band Band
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
  local width = study.declaration.bands.width or STANDARD_WIDTH
  local margin = math.max(width * band.sd * math.sqrt(1 / band.seeds + 1 / seeds), ROUNDING * math.abs(band.mean))
  local floor, name, allowed = floor_of(study, arm, band)
  return {
    band = band, low = band.mean - margin, high = band.mean + margin, margin = margin, allowed = allowed,
    floor = ("%s (%.4g)"):format(name, floor),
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

---@param edges Edges
---@return string? # why a network that has learnt little could pass, and what to do about it
function bands.weakness(edges)
  local band = edges.band
  if edges.allowed == 0 then
    return ("%s is %.4g, which is no better than %s. Train for longer, test on more images, or leave it out"):format(
      bands.name(band), band.mean, edges.floor)
  elseif edges.margin > edges.allowed then
    return ("the band of %s, %.4g to %.4g, reaches down towards %s, and may go no lower than %.4g. To narrow it, "
      .. "train until the seeds agree, use more seeds (both `seeds` and `bands.seeds`) or test images, or lower "
      .. "`bands.width`"):format(bands.name(band), edges.low, edges.high, edges.floor, band.mean - edges.allowed)
  end
end

---Nothing says what an untrained network scores on the loss or a study's own metric, so its accuracy must vouch.
---@param study Study
---@param arm Measured
---@param rows Band[] the arm's
---@return string? # why those may be the numbers of a network that has learnt nothing
function bands.idleness(study, arm, rows)
  local mean = results.estimate(arm, store.measure("test", "accuracy")).mean
  local function has_floor(band)
    return tables.find(WITH_FLOORS, function(start) return band.metric:find(start) end)
  end
  if not mean or tables.find(rows, has_floor) then return nil end
  local edges = bands.edges(study, arm, { metric = "accuracy", mean = mean, sd = 0, seeds = 1 }, 1)
  return edges.allowed == 0 and bands.weakness(edges) or nil
end

return bands
