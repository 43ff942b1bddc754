-- lines { x = "iterations", y = "accuracy", by = "lambda_b" }: a final metric against a field of the arms,
-- against "layer", or, for the energy probe, against "step" of inference.
local chart = require "report.chart"
local fields = require "report.fields"
local metrics = require "report.metrics"
local plan = require "study.plan"
local results = require "report.results"
local store = require "study.store"
local tables = require "tables"

local WITHIN_A_RUN = { layer = "Layer", step = "Step of inference" }
local MOST_TICKS, DODGE = 14, 0.5

-- Layers always get lines of their own, so `by` may name them but need not.
local function by_of(item)
  return tables.filter(fields.list(item.by), function(field) return field ~= "layer" end)
end

local function check_item(item, arms)
  chart.check_range(item)
  if not WITHIN_A_RUN[item.x] then fields.check(arms, item.x) end
  fields.check(arms, by_of(item))
end

-- Arms that `by` does not tell apart get lines of their own too: averaging them would hide an axis.
local function groups_of(item, arms)
  local by = by_of(item)
  local known = tables.append(tables.merge(by), { not WITHIN_A_RUN[item.x] and item.x or nil })
  local groups = fields.group(arms, tables.append(by, fields.varying(arms, known)))
  -- Where each line is one arm, its name is the better label.
  for _, group in ipairs(groups) do
    if item.by or #fields.group(group, "name") > 1 then return groups end
  end
  return #fields.group(arms, "name") == #groups and fields.group(arms, "name") or groups
end

---@return { x: any, arm: Measured, measure: Measure }[] # where one arm's points on a line come from
local function samples_of(item, arm, measure, measures)
  if item.x == "layer" then
    return tables.map(measures, function(each) return { x = each.layer or 0, arm = arm, measure = each } end)
  elseif item.x == "step" then
    return tables.map(arm.measures, function(each)
      local name, step = each.metric:match "^(.*)_(%d+)$"
      if name ~= measure.metric or each.layer ~= measure.layer then return nil end
      return { x = tonumber(step), arm = arm, measure = each }
    end)
  end
  local x = plan.field(arm, item.x)
  return x ~= nil and { { x = x, arm = arm, measure = measure } } or {}
end

local function lines_of(item, group, measures)
  local drawn = item.x == "layer" and { measures[1] } or measures
  return tables.map(drawn, function(measure)
    local line = { name = group.key }
    if #drawn > 1 then line.name = (group.key == "" and "" or group.key .. ", ") .. "layer " .. measure.layer end
    for _, arm in ipairs(group) do tables.append(line, samples_of(item, arm, measure, measures)) end
    return line
  end)
end

local function values_of(lines)
  local values, seen, numeric = {}, {}, true
  for _, line in ipairs(lines) do
    for _, sample in ipairs(line) do
      local label = tables.show(sample.x)
      if not seen[label] then seen[label], values[#values + 1] = true, sample.x end
      numeric = numeric and type(sample.x) == "number"
    end
  end
  if numeric then table.sort(values) end
  return values, numeric
end

-- Whether ticks at these rising values would run into each other.
local function is_crowded(values, log)
  local places = log and tables.map(values, function(value) return math.log(value) end) or values
  for at = 2, #places do
    if places[at] - places[at - 1] < (places[#places] - places[1]) / MOST_TICKS then return true end
  end
  return false
end

-- Numbers keep their places, on a log scale if that sets them apart better. Other values, and a few numbers
-- that bunch up beside zero, are spaced evenly.
local function axis_of(item, values, numeric)
  local bunched = numeric and #values > 2 and values[2] - values[1] < (values[#values] - values[1]) / (2 * #values)
    and is_crowded(values) and item.log_x == nil
  local log = numeric and #values > 0 and values[1] > 0 and (item.log_x or bunched)
  local even = not numeric or (bunched and not log and #values <= MOST_TICKS)
  local place = {}
  local ticks = tables.map(values, function(value, at)
    place[tables.show(value)] = even and at or value
    return { at = even and at or value, label = tables.show(value) }
  end)
  return {
    label = WITHIN_A_RUN[item.x] or item.x .. (numeric and even and " (not to scale)" or ""),
    log = log, padding = even and 0.5 or nil, ticks = (even or not is_crowded(values, log)) and ticks or nil,
  }, place
end

local function measures_of(page, item, arms)
  if item.x ~= "step" then return metrics.require(page, arms, item.y or "accuracy", item.split) end
  local name, layer = metrics.parse(item.y or "energy_up")
  local first_step = metrics.require(page, arms, name .. "_1" .. (layer and ":" .. layer or ""), item.split)
  return tables.map(first_step, function(measure) return store.measure(measure.split, name, measure.layer) end)
end

local function make(page, item, arms)
  local measures, lines = measures_of(page, item, arms), {}
  if not measures[1] then return end
  for _, group in ipairs(groups_of(item, arms)) do tables.append(lines, lines_of(item, group, measures)) end
  local values, numeric = values_of(lines)
  local x, place = axis_of(item, values, numeric)
  local series = tables.map(lines, function(line, number)
    -- Points of one category stand side by side, or their bars would hide each other.
    local shift = numeric and 0 or DODGE * (number - (#lines + 1) / 2) / math.max(#lines, 3)
    local points = tables.map(line, function(sample)
      return chart.point(place[tables.show(sample.x)] + shift, results.estimate(sample.arm, sample.measure))
    end)
    table.sort(points, function(a, b) return a.x < b.x end)
    points.name = line.name
    return points
  end)
  chart.draw(page, item.file((item.y or measures[1].metric) .. "-by-" .. item.x), {
    kind = "points", title = item.title, arms = arms, series = series, joined = numeric,
    x = x, y = chart.axis_of(measures[1], item.x ~= "layer" and #measures == 1, item),
    references = chart.floors(arms, measures[1], "y"),
  })
end

return {
  fields = {
    x = "string", y = "string?", by = "string|list?", log_x = "boolean?", log_y = "boolean?", y_range = "list?",
  },
  check = check_item,
  make = make,
}
