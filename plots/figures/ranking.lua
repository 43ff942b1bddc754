-- ranking { metrics = { "accuracy", "angle" }, time = true }: many arms side by side, with a row for each arm and a
-- panel for each metric.
local chart = require "plots.draw.chart"
local check = require "check"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local plotting = require "plots.draw.plotting"
local results = require "store.results"
local tables = require "tables"

local MOST_ARMS, SPREAD_OF_LAYERS = 120, 0.6

local function check_item(item, arms)
  if not item.metrics then metrics.check_foremost(item, arms) end
  if #arms > MOST_ARMS and not item.each then
    check.bad_input("%d arms are more than %d; part them with each, or with where", #arms, MOST_ARMS)
  end
end

-- The best first, within each unit, and arms without a value last.
local function ranked(item, arms, measure)
  local sign = metrics.about(measure.metric, item.study).better == "low" and -1 or 1
  local ordered = {}
  for _, alike in ipairs(tables.group(arms, function(arm) return metrics.unit(arm, measure.metric) or "" end)) do
    local scores = tables.map(alike, function(arm, place)
      local mean = results.estimate(arm, measure).mean
      return { arm = arm, place = place, score = mean and sign * mean or -math.huge }
    end)
    table.sort(scores, function(a, b) return a.score > b.score or a.score == b.score and a.place < b.place end)
    tables.append(ordered, tables.map(scores, function(each) return each.arm end))
  end
  return ordered
end

local function dots_of(rows, name, lowered, estimate_of)
  return tables.update(tables.map(rows, function(arm, at)
    local estimate = estimate_of(arm)
    return estimate.mean and {
      x = estimate.mean, x_low = estimate.low, x_high = estimate.high, y = #rows + 1 - at - lowered,
      y_name = arm.name, count = estimate.count, arm = arm.name,
    }
  end), { name = name, form = "dots" })
end

-- One panel, with a series for each layer; or one for each unit, where the arms differ in that.
local function panels_of(item, rows, measures)
  local name = measures[1].metric
  local units = metrics.units(rows, name)
  return tables.map(units[2] and units or { false }, function(unit)
    local panel = tables.map(measures, function(measure, at)
      local lowered = SPREAD_OF_LAYERS * (at - (#measures + 1) / 2) / #measures
      return dots_of(rows, measures[2] and "Layer " .. measure.layer or "", lowered, function(arm)
        return (not unit or metrics.unit(arm, name) == unit) and results.estimate(arm, measure) or {}
      end)
    end)
    local wish = plotting.axis_of(item, measures[1], not measures[2], item.log_x)
    return tables.update(tables.append(panel, plotting.floors(rows, measures[1], "x")),
      { wishes = { x = wish }, title = plotting.name(wish.label, unit or nil) })
  end)
end

local function make(page, item, arms)
  local wanted = tables.map(item.metrics or { metrics.foremost(arms) }, function(spec)
    local measures = metrics.wanted(page, item, arms, spec)
    return measures[1] and measures
  end)
  if not wanted[1] then return end
  local rows, panels = item.sort == false and arms or ranked(item, arms, wanted[1][1]), {}
  for _, measures in ipairs(wanted) do tables.append(panels, panels_of(item, rows, measures)) end
  if item.time then
    local wish = { label = "Core-seconds of training", scale = item.log_x ~= false and "log" or nil }
    panels[#panels + 1] = { dots_of(rows, "", 0, results.core_seconds), wishes = { x = wish }, title = wish.label }
  end
  local name_of = labels.namer(item, arms, { item.each })
  local names = tables.map(rows, function(_, at)
    local arm = rows[#rows + 1 - at]
    return name_of(arm) ~= "" and name_of(arm) or arm.name
  end)
  chart.draw(page, tables.merge({ panel_columns = #panels }, item, { share_x = false }), item.file "ranking", {
    arms = arms, panels = panels, x = { label = "" }, y = { label = "", names = names },
    notes = { item.time and notes.ON_CORE_SECONDS or nil },
  })
end

return {
  help = "Draws many arms side by side, with a row for each arm and a panel for each metric.",
  shares = { looks.FIGURE }, check = check_item, make = make,
  fields = {
    metrics = {
      "list?", help = "The metric of each panel. A metric with layers gets a mark for each layer.",
      default = "accuracy", names = "metric", examples = { { "accuracy", "loss" }, { "psnr" } },
    },
    time = { "boolean?", help = "Adds a panel with the cost of training.", examples = { true } },
    sort = {
      "boolean?", help = "Whether the rows are sorted by the first metric.", default = "true", examples = { false },
    },
    colours = looks.AXES.fields.colours,
    legend = looks.CHART.fields.legend,
    log_x = looks.CHART.fields.log_x,
  },
}
