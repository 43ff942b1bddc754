-- From arms to the points, axes and panels of a chart: what several items share.
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local metrics = require "plots.metrics"
local results = require "store.results"
local selectors = require "plots.selectors"
local tables = require "tables"

local plotting = {}

local MOST_TICKS_AT_VALUES, MOST_WITH_BARS = 14, 5

---@param item Item
---@param measure Measure
---@param with_layer boolean
---@param log boolean? the item's wish
---@return Wish
function plotting.axis_of(item, measure, with_layer, log)
  local about = metrics.about(measure.metric, item.study)
  local wish = { label = metrics.label(item, measure, with_layer), near_100 = about.headline and about.unit == "%" }
  wish.limits = { about.low or -math.huge, about.high or math.huge }
  if log == nil and about.complement_of then log = true end
  if log ~= nil then wish.scale = log and "log" or "linear" end
  return wish
end

-- Whether most of these rising values crowd at the low end, as rates a factor apart do.
local function is_geometric(values)
  if #values < 3 or values[1] < 0 then return false end
  local first_step, last_step = values[2] - values[1], values[#values] - values[#values - 1]
  if first_step < (values[#values] - values[1]) / (2 * #values) then return true end
  return values[1] > 0 and values[#values] >= 8 * values[1] and last_step > 2 * first_step
end

---The x axis for series whose points have a field's values as `x`, and sorts the lines along it. Numbers keep their
---places, on a log scale if that sets them apart better. Other values stand in a row, and are not joined.
---@param item Item
---@param field string
---@param lines Series[]
---@return Wish
function plotting.field_axis(item, field, lines)
  local points = {}
  for _, line in ipairs(lines) do tables.append(points, line) end
  local groups = tables.group(points, function(point) return tables.show(point.x) end)
  local label = labels.field(item, field)
  if tables.find(groups, function(group) return type(group[1].x) ~= "number" end) then
    for _, line in ipairs(lines) do line.form = "points" end
    return { label = label, names = tables.map(groups, function(group, at)
      local name = labels.of_value(item, field, group[1].x)
      for _, point in ipairs(group) do point.x, point.x_name = at, group.key end
      return name
    end) }
  end
  for _, line in ipairs(lines) do
    if line.form == "joined" then table.sort(line, function(a, b) return a.x < b.x end) end
  end
  local values = tables.map(groups, function(group) return group[1].x end)
  table.sort(values)
  local log = item.log_x or item.log_x == nil and is_geometric(values)
  return {
    label = label, scale = log and "log" or nil,
    marks = #values <= MOST_TICKS_AT_VALUES and values or nil,
    whole = not tables.find(values, function(value) return value % 1 ~= 0 end),
  }
end

---@param line Series
---@return string # a long line has a band for its intervals, and a short one bars
function plotting.form_of(line)
  return #line > MOST_WITH_BARS and "curve" or "joined"
end

---@param arm Measured
---@param x number?
---@param estimate Estimate
---@return Point?
function plotting.point(arm, x, estimate)
  return estimate.mean
    and { x = x, y = estimate.mean, low = estimate.low, high = estimate.high, count = estimate.count, arm = arm.name }
end

---Lines at what trivial answers score, if the measure has such floors.
---@param arms Measured[]
---@param measure Measure
---@param along "x"|"y"
---@return Series[]
function plotting.floors(arms, measure, along)
  local lines, format = {}, metrics.about(measure.metric).format or "%.4g"
  for _, floor in ipairs(metrics.floors(measure, arms)) do
    local having = tables.filter(arms, function(arm) return results.estimate(arm, floor).mean end)
    local groups = tables.group(having, function(arm) return format:format(results.estimate(arm, floor).mean) end)
    local sets = fields.group(having, "data")
    for _, group in ipairs(groups) do
      local is_one_set = groups[2] and #sets == #groups and not fields.group(group, "data")[2]
      local set = is_one_set and labels.value({ study = group[1].study }, group[1], "data") or nil
      lines[#lines + 1] = {
        { [along] = tonumber(group.key) }, name = plotting.name(metrics.about(floor.metric).short, set), grey = true,
        form = along == "y" and "level" or "upright",
      }
    end
  end
  return lines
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

-- The arms by the units of their values. One that does not measure the metric goes with the first.
local function by_unit(arms, measures)
  local mixed = tables.filter(measures, function(measure) return metrics.units(arms, measure.metric)[2] end)
  return tables.group(arms, function(arm)
    return table.concat(tables.map(mixed, function(measure)
      return metrics.units({ arm }, measure.metric)[1] or metrics.units(arms, measure.metric)[1]
    end), ", ")
  end)
end

---A panel for each value of the item's `panels`. Values of different units never share a panel, or an axis.
---@param item Item
---@param arms Measured[]
---@param measures { x: Measure?, y: Measure? } what the axes show
---@param series_of fun(arms: Measured[]): Series[]
---@return table[]
function plotting.panels(item, arms, measures, series_of)
  local panels = {}
  for axis, measure in pairs(measures) do
    if metrics.units(arms, measure.metric)[2] then item["share_" .. axis] = false end
  end
  local units = by_unit(arms, tables.join({ measures.x }, { measures.y }))
  for _, alike in ipairs(units) do
    for _, part in ipairs(fields.parts(alike, item.panels)) do
      local title = plotting.name(item.panels and labels.describe(item, part.example, item.panels) or "", alike.key)
      panels[#panels + 1] = tables.update(series_of(part), { title = title ~= "" and title or nil })
    end
  end
  return panels
end

return plotting
