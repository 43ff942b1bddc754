-- How a report names a metric ("accuracy", or "psnr:3" for layer 3), and how it shows one.
local check = require "check"
local labels = require "plots.text.labels"
local planned = require "store.planned"
local results = require "store.results"
local selectors = require "plots.selectors"
local store = require "store.store"
local tables = require "tables"
local text = require "text"

local metrics = {}

local PERCENT = { 0, 100 }

-- `best` is the better end, `floor` what an all-black image scores, and a probe has no split worth naming.
local shown = {
  accuracy = { "accuracy (%)", "%.2f", best = "high", limits = PERCENT },
  error = { "error (%)", "%.2f", best = "low", limits = PERCENT },
  loss = { "loss", "%.4f", best = "low", limits = { 0, math.huge } },
  linear_accuracy = { "linear-probe accuracy (%)", "%.2f", best = "high", limits = PERCENT },
  psnr = { "PSNR (dB)", "%.2f", best = "high", floor = "psnr_black" },
  psnr_released = { "PSNR, authors' scale (dB)", "%.2f", best = "high", floor = "psnr_released_black" },
  generated_psnr = { "PSNR of generated images (dB)", "%.2f", best = "high" },
  ssim = { "SSIM", "%.4f", best = "high" },
  ssim_released = { "SSIM, authors' scale", "%.4f", best = "high" },
  correlation = { "correlation", "%.4f", best = "high" },
  angle = { "angle to backpropagation (°)", "%.2f", probe = true, limits = { 0, 180 } },
  dead = { "dead units (%)", "%.1f", probe = true, limits = PERCENT },
  energy_up = { "feedforward energy", probe = true },
  energy_down = { "feedback energy", probe = true },
  best_epoch = { "best epoch", "%.1f", probe = true },
  settle_iterations = { "iterations to settle", "%.1f", probe = true },
  generated_iterations = { "iterations to generate", "%.1f", probe = true },
  generated_unconverged = { "generated images not settled (%)", "%.1f", probe = true, limits = PERCENT },
  settle_unconverged = { "images not settled (%)", "%.1f", probe = true, limits = PERCENT },
}
local SPLIT_WORDS = { train = "training" }

---@param name string
---@return { [1]: string, [2]: string?, best: "high"|"low"?, limits: number[]?, floor: string?, probe: boolean? }
function metrics.about(name)
  local task = name:match "^accuracy_task(%d+)$"
  return shown[name] or task and tables.merge(shown.accuracy, { ("accuracy on task %s (%%)"):format(task) })
    or { name, probe = true }
end

---@param spec string
---@return string name, integer? layer
function metrics.parse(spec)
  local name, layer = tostring(spec):match "^([%w_]+):(%d+)$"
  return name or tostring(spec), layer and math.tointeger(tonumber(layer))
end

---A metric without a form of its own gets four digits of its largest mean, and as many decimals in all the others.
---@param measure Measure
---@param arms Measured[]
---@return string # for string.format
function metrics.format(measure, arms)
  local largest, own = 0, metrics.about(measure.metric)[2]
  for _, arm in ipairs(not own and arms or {}) do
    largest = math.max(largest, math.abs(results.estimate(arm, measure).mean or 0))
  end
  if own or largest < 1e-3 or largest >= 1e7 then return own or "%.4g" end
  return ("%%.%df"):format(math.max(0, 3 - math.floor(math.log(largest, 10))))
end

---The metric in words, for the head of a column, where the test split goes without saying.
---@param item Item
---@param measure Measure
---@return string
function metrics.heading(item, measure)
  local about = metrics.about(measure.metric)
  local split = not about.probe and measure.split ~= "test" and (SPLIT_WORDS[measure.split] or measure.split) .. " "
  return labels.given(item, measure.metric) or labels.capital((split or "") .. about[1])
end

---An axis label. Without `with_layer`, it suits the same metric of any layer.
---@param item Item
---@param measure Measure
---@param with_layer boolean?
---@return string
function metrics.label(item, measure, with_layer)
  local about = metrics.about(measure.metric)
  local label = measure.split == "test" and not about.probe and not about.floor
    and not labels.given(item, measure.metric) and "Test " .. about[1] or metrics.heading(item, measure)
  return with_layer and measure.layer and label .. ", layer " .. measure.layer or label
end

---The measure of what an all-black image scores, for those that have one.
---@param measure Measure
---@return Measure?
function metrics.floor(measure)
  local floor = metrics.about(measure.metric).floor
  return floor and store.measure(measure.split, floor)
end

local function find(arms, measures_of, spec, split)
  local name, layer = metrics.parse(spec)
  local found = { test = {}, validation = {}, train = {} }
  for _, arm in ipairs(arms) do
    for _, measure in ipairs(measures_of(arm)) do
      local matches = measure.metric == name or name == "error" and measure.metric == "accuracy"
      if matches and (not layer or measure.layer == layer) and found[measure.split] then
        found[measure.split][measure.layer or 0] = store.measure(measure.split, name, measure.layer)
      end
    end
  end
  local by_layer = found[split or next(found.test) and "test" or next(found.validation) and "validation" or "train"]
  return tables.map(tables.keys(by_layer), function(key) return by_layer[key] end)
end

---The measures of a metric that any of the arms has, by rising layer. Unless `split` says otherwise they
---are of the test split, or else of the one that has the metric, as for a probe.
---@param arms Measured[]
---@param spec string
---@param split string?
---@return Measure[]
function metrics.find(arms, spec, split)
  return find(arms, function(arm) return arm.measures end, spec, split)
end

---What to show when a report does not say: accuracy, unless none of the arms classifies.
---@param arms Measured[]
---@return string
function metrics.foremost(arms)
  return not metrics.find(arms, "accuracy")[1] and metrics.find(arms, "correlation")[1] and "correlation" or "accuracy"
end

local HINTS = { angle = "angle", dead = "dead", energy = "energy", seconds = "cost", operations = "cost" }

---Before training: a metric that none of the arms will measure is a slip.
---@param study Study
---@param arms Arm[]
---@param spec string
---@param split string?
function metrics.check(study, arms, spec, split)
  local known, name = {}, metrics.parse(spec)
  for _, arm in ipairs(arms) do
    if find({ arm }, planned.measures, spec, split)[1] then return end
    for _, measure in ipairs(planned.measures(arm)) do
      known[measure.metric], known[measure.metric .. (measure.layer and ":" .. measure.layer or "")] = true, true
    end
  end
  local probe = HINTS[name:match "^%l*"]
  if not arms[1] or selectors.are_altered(study) and (known[name] or shown[name] or probe) then return end
  local hint = probe and not known[name] and ('; it needs probes = "%s", and a rule that has it'):format(probe)
  check.bad_input("no arm here measures '%s'%s%s", tables.show(spec), split and " on the " .. split .. " split" or "",
    hint or not known[spec] and check.suggest(spec, tables.keys(known)) or "")
end

---Likewise for what `foremost` will choose.
---@param study Study
---@param arms Arm[]
---@param split string
function metrics.check_foremost(study, arms, split)
  if not find(arms, planned.measures, "correlation", split)[1] then metrics.check(study, arms, "accuracy", split) end
end

---Like `find`, but it says so when runs have ended without the metric.
---@param page Page
---@param item Item
---@param arms Measured[]
---@param spec string
---@return Measure[]
function metrics.wanted(page, item, arms, spec)
  local found = metrics.find(arms, spec, item.split)
  tables.append(item.measures, found)
  if not found[1] and tables.find(arms, function(arm) return arm.measures[1] end) then
    local names = tables.map(arms, function(arm) return arm.name end)
    page:remark(("Left out: '%s', which was not measured for %s."):format(spec, text.some(names, 4)))
  end
  return found
end

return metrics
