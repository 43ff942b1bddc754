-- From arms to the points, axes and panels of a chart: what several items share.
local check = require "check"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local metrics = require "plots.metrics"
local results = require "store.results"
local selectors = require "plots.selectors"
local tables = require "tables"

local plotting = {}

---@param item Item
function plotting.check_ranges(item)
  for _, name in ipairs { "x", "y" } do
    local range = item[name .. "_range"] or { 1, 2 }
    local low, high = range[1], range[2]
    if #range ~= 2 or type(low) ~= "number" or type(high) ~= "number" or not (low < high and high - low < math.huge)
      or (item["log_" .. name] and low < 0) then
      check.bad_input("write %s_range = { low, high }%s", name,
        item["log_" .. name] and ", with nothing below zero" or "")
    end
  end
end

---@param item Item
---@param measure Measure
---@param with_layer boolean
---@param log boolean? the item's wish
---@return Wish
function plotting.axis_of(item, measure, with_layer, log)
  if log == nil and measure.metric == "error" then log = true end
  return {
    label = metrics.label(item, measure, with_layer), limits = metrics.about(measure.metric).limits,
    scale = log and "log" or log == false and "linear" or nil, near_100 = measure.metric == "accuracy",
  }
end

---@param arm Measured
---@param x number?
---@param estimate Estimate
---@return Point?
function plotting.point(arm, x, estimate)
  return estimate.mean
    and { x = x, y = estimate.mean, low = estimate.low, high = estimate.high, count = estimate.count, arm = arm.name }
end

---Lines at what an all-black image scores, if the measure has such a floor.
---@param arms Measured[]
---@param measure Measure
---@param along "x"|"y"
---@return Series[]
function plotting.floors(arms, measure, along)
  local floors = tables.unique(tables.map(arms, function(arm)
    local floor = results.estimate(arm, metrics.floor(measure)).mean
    return floor and tonumber(("%.2f"):format(floor))
  end))
  return tables.map(floors, function(floor)
    return { { [along] = floor }, name = "All black", form = along == "y" and "level" or "upright", grey = true }
  end)
end

---@param ... string? those that are empty are left out
---@return string
function plotting.name(...)
  local parts = {}
  for at = 1, select("#", ...) do parts[#parts + 1] = select(at, ...) ~= "" and select(at, ...) or nil end
  return select(1, ...) == "" and labels.capital(table.concat(parts, ", ")) or table.concat(parts, ", ")
end

---@param item Item
---@return string[] # the fields that its titles state
function plotting.known(item)
  return tables.append({ item.each }, { item.panels })
end

---The arms whose seeds the item shows one by one, as a set, and a list of the others.
---@param item Item
---@param arms Measured[]
---@return table<Measured, boolean>, Measured[]
function plotting.apart(item, arms)
  local is_apart = {}
  for _, arm in ipairs(item.apart and selectors.pick(arms, item.apart, true) or {}) do is_apart[arm] = true end
  return is_apart, tables.filter(arms, function(arm) return not is_apart[arm] end)
end

---A panel for each value of the item's `panels`.
---@param item Item
---@param arms Measured[]
---@param series_of fun(arms: Measured[]): Series[]
---@return table[]
function plotting.panels(item, arms, series_of)
  return tables.map(fields.parts(arms, item.panels), function(part)
    local title = item.panels and labels.describe(item, part.example, item.panels)
    return tables.update(series_of(part), { title = title })
  end)
end

return plotting
