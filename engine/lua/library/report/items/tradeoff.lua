-- tradeoff { x = "psnr:2", y = "accuracy", by = "lambda_b" }: one metric against another, a point for each arm.
local chart = require "report.chart"
local fields = require "report.fields"
local metrics = require "report.metrics"
local results = require "report.results"
local tables = require "tables"
local text = require "text"

local function check_item(item, arms)
  fields.check(arms, item.by)
end

local function make(page, item, arms)
  local x_spec, y_spec = item.x or "psnr", item.y or "accuracy"
  local x, y = metrics.require(page, arms, x_spec, item.split)[1], metrics.require(page, arms, y_spec, item.split)[1]
  if not (x and y) then return end
  local series = tables.map(fields.group(arms, item.by or "arm"), function(group)
    local points = tables.map(group, function(arm)
      local across = results.estimate(arm, x)
      local point = across.mean and chart.point(across.mean, results.estimate(arm, y))
      return point and tables.merge(point, { x_low = across.low, x_high = across.high })
    end)
    points.name = group.key
    return points
  end)
  local along = item.by and fields.varying(arms, fields.list(item.by)) or {}
  local order = along[1] and tables.map(fields.group(arms, along), function(group) return group.key end)
  chart.draw(page, item.file(y_spec .. "-against-" .. x_spec), {
    kind = "points", title = item.title, arms = arms, series = series, joined = true,
    x = chart.axis_of(x, true), y = chart.axis_of(y, true),
    references = tables.append(chart.floors(arms, x, "x"), chart.floors(arms, y, "y")),
    notes = { order and ("Along each line: %s."):format(text.some(order, 10)) },
  })
end

return { fields = { x = "string?", y = "string?", by = "string|list?" }, check = check_item, make = make }
