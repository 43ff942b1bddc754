-- How a report names a metric ("accuracy", or "psnr:3" for layer 3), and how it shows one.
local check = require "check"
local store = require "study.store"
local tables = require "tables"

local metrics = {}

local shown = {
  accuracy = { "accuracy (%)", "%.2f" },
  psnr = { "PSNR (dB)", "%.2f", floor = "psnr_black" },
  psnr_released = { "PSNR on the authors' scale (dB)", "%.2f", floor = "psnr_released_black" },
  ssim = { "SSIM", "%.4f" },
  ssim_released = { "SSIM on the authors' scale", "%.4f" },
  correlation = { "correlation", "%.4f" },
  angle = { "angle to backpropagation (°)", "%.2f", probe = true },
  dead = { "dead units (%)", "%.1f", probe = true },
  energy_up = { "feedforward energy", "%.4g", probe = true },
  energy_down = { "feedback energy", "%.4g", probe = true },
}

---@param spec string
---@return string name, integer? layer
function metrics.parse(spec)
  local name, layer = tostring(spec):match "^([%w_]+):(%d+)$"
  return name or spec, layer and math.tointeger(tonumber(layer))
end

---@param name string
---@return string # for string.format
function metrics.format(name)
  return shown[name] and shown[name][2] or "%.4g"
end

---An axis label. Without `with_layer`, it suits the same metric of any layer.
---@param measure Measure
---@param with_layer boolean?
---@return string
function metrics.label(measure, with_layer)
  local known = shown[measure.metric] or { measure.metric }
  local label = known.probe and known[1] or measure.split .. " " .. known[1]
  if with_layer and measure.layer then label = label .. ", layer " .. measure.layer end
  return (label:gsub("^%l", string.upper))
end

---The measure of what an all-black image scores, for those that have one.
---@param measure Measure
---@return Measure?
function metrics.floor(measure)
  local floor = shown[measure.metric] and shown[measure.metric].floor
  return floor and store.measure(measure.split, floor)
end

---The measures of a metric that any of the arms has, by rising layer. Unless `split` says otherwise they
---are of the test split, or else of the one that has the metric, as for a probe.
---@param arms Measured[]
---@param spec string
---@param split string?
---@return Measure[]
function metrics.find(arms, spec, split)
  local name, layer = metrics.parse(spec)
  local found = { test = {}, validation = {}, train = {} }
  for _, arm in ipairs(arms) do
    for _, measure in ipairs(arm.measures) do
      if measure.metric == name and (not layer or measure.layer == layer) and found[measure.split] then
        found[measure.split][measure.layer or 0] = measure
      end
    end
  end
  local by_layer = found[split or next(found.test) and "test" or next(found.validation) and "validation" or "train"]
  return tables.map(tables.keys(by_layer), function(key) return by_layer[key] end)
end

---What to show when a report does not say: accuracy, unless none of the arms classifies.
---@param arms Measured[]
---@return string
function metrics.foremost(arms)
  return not metrics.find(arms, "accuracy")[1] and metrics.find(arms, "correlation")[1] and "correlation" or "accuracy"
end

---Like `find`, but a metric that a finished study never measured is a slip in the report.
---@param page Page
---@param arms Measured[]
---@param spec string
---@param split string?
---@return Measure[]
function metrics.require(page, arms, spec, split)
  local found = metrics.find(arms, spec, split)
  if found[1] or metrics.find(page.arms, spec, split)[1] then return found end
  local known = {}
  for _, arm in ipairs(page.arms) do
    if arm.counts.missing + arm.counts.diverged == #arm.runs then return found end
    for _, measure in ipairs(arm.measures) do
      known[measure.metric .. (measure.layer and ":" .. measure.layer or "")] = true
    end
  end
  if next(known) == nil then return found end
  check.bad_input("no run measured '%s'%s%s", spec, split and " on the " .. split .. " split" or "",
    check.suggest(spec, tables.keys(known)))
end

return metrics
