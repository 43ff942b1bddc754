-- heatmap { x = "iterations", y = "lambda_b", value = "accuracy" }: a cell for each arm.
local chart = require "report.chart"
local check = require "check"
local fields = require "report.fields"
local metrics = require "report.metrics"
local notes = require "report.notes"
local plan = require "study.plan"
local results = require "report.results"
local tables = require "tables"

local MOST_CELLS_ALONG, MOST_NUMBERED = 200, 12

local function check_item(item, arms)
  fields.check(arms, { item.x, item.y })
  local other = fields.varying(arms, { item.x, item.y })[1]
  if other then check.bad_input("arms in one cell differ in '%s'; part them with each, or with where", other) end
  for _, field in ipairs { item.x, item.y } do
    if #fields.group(arms, field) > MOST_CELLS_ALONG then
      check.bad_input("'%s' has more than %d values", field, MOST_CELLS_ALONG)
    end
  end
end

-- The labels along one side, and each one's place.
local function side_of(arms, field)
  local values = tables.map(fields.group(arms, field), function(group) return { plan.field(group[1], field) } end)
  if #tables.filter(values, function(value) return type(value[1]) ~= "number" end) == 0 then
    table.sort(values, function(a, b) return a[1] < b[1] end)
  end
  local place, step = {}, (#values + 2 * MOST_NUMBERED - 1) // (2 * MOST_NUMBERED)
  local labels = tables.map(values, function(value, at)
    place[tables.show(value[1])] = at
    return (at - 1) % step == 0 and chart.shorten(tables.show(value[1])) or ""
  end)
  return labels, function(arm) return place[tables.show(plan.field(arm, field))] end
end

local function as_formats(labels)
  return tables.map(labels, function(label) return (label:gsub("%%", "%%%%")) end)
end

local function make(page, item, arms)
  local measure = metrics.require(page, arms, item.value or "accuracy", item.split)[1]
  if not measure then return end
  local across, column_of = side_of(arms, item.x)
  local up, row_of = side_of(arms, item.y)
  local low, high = math.huge, -math.huge
  local cells = tables.map(arms, function(arm)
    local mean = results.estimate(arm, measure).mean
    if mean then low, high = math.min(low, mean), math.max(high, mean) end
    return mean and { x = column_of(arm), y = row_of(arm), value = mean }
  end)
  if not cells[1] then return end
  local width = math.min(7, math.max(2.4, 0.7 * #across))
  local slanted = (chart.room_for(across) + 0.05) * math.min(#across, 2 * MOST_NUMBERED) > width
  local box = {
    width = width, height = math.min(6, math.max(2.6, 0.45 * #up)), right = 1.25,
    left = math.max(0.55 + chart.room_for(up), slanted and 0.75 * chart.room_for(across) or 0),
    bottom = 0.58 + (slanted and 0.6 * chart.room_for(across) or 0),
  }
  local remarks = { "Each cell is a mean over seeds; summary.csv has the intervals. An empty cell has no result." }
  for _, floor in ipairs(chart.floors(arms, measure, "y")) do
    remarks[#remarks + 1] = ("An all-black image scores %.2f."):format(floor.y)
  end
  page:figure(item.file((item.value or "accuracy") .. "-map"), {
    kind = "heatmap", columns = { "x", "y", "value" }, rows = cells,
    variables = tables.merge(chart.frame(box, item.title, tables.append(remarks, notes.on(page.study, arms))), {
      XLabel = item.x, YLabel = item.y, Across = as_formats(across), Up = as_formats(up), Slanted = slanted,
      ValueLabel = metrics.label(measure, true), ValueFormat = metrics.format(measure.metric),
      Low = low == high and low - 0.5 or low, High = low == high and high + 0.5 or high,
      Numbered = #across <= MOST_NUMBERED and #up <= 2 * MOST_NUMBERED,
    }),
  })
end

return { fields = { x = "string", y = "string", value = "string?" }, check = check_item, make = make }
