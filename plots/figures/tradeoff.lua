-- tradeoff { x = "psnr:2", y = "accuracy", by = "lambda_b" }: one metric against another, a point for each arm.
local chart = require "plots.draw.chart"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local plotting = require "plots.draw.plotting"
local results = require "store.results"
local tables = require "tables"
local text = require "text"

local function check_item(item, arms)
  metrics.check(item, arms, item.x or metrics.COMPANION)
  metrics.check(item, arms, item.y or metrics.foremost(arms))
end

local function make(page, item, arms)
  local x_spec, y_spec = item.x or metrics.COMPANION, item.y or metrics.foremost(arms)
  local x, y = metrics.wanted(page, item, arms, x_spec)[1], metrics.wanted(page, item, arms, y_spec)[1]
  if not (x and y) then return end
  local by = item.by and fields.list(item.by) or labels.telling(arms, plotting.known(item))
  local panels = plotting.panels(item, arms, { x = x, y = y }, function(part)
    local lines = tables.map(fields.group(part, by), function(group)
      return tables.update(tables.map(group, function(arm)
        local across = results.estimate(arm, x)
        local point = across.mean and plotting.point(arm, across.mean, results.estimate(arm, y))
        return point and tables.update(point, { x_low = across.low, x_high = across.high })
      end), { name = labels.arm(item, group[1], by), form = "joined" })
    end)
    return tables.join(lines, plotting.floors(part, x, "x"), plotting.floors(part, y, "y"))
  end)
  local along = fields.varying(arms, tables.append(plotting.known(item), by))
  local order = tables.map(along[1] and fields.group(arms, along) or {},
    function(group) return labels.arm(item, group[1], along) end)
  chart.draw(page, item, item.file(y_spec .. "-against-" .. x_spec), {
    arms = arms, panels = panels, x = plotting.axis_of(item, x, true, item.log_x),
    y = plotting.axis_of(item, y, true, item.log_y),
    notes = { order[1] and ("Along each line: %s."):format(text.some(order, 10, "; ")) },
  })
end

return {
  help = "Draws one metric against another, with a point for each arm.",
  shares = looks.PANELLED_CHART, check = check_item, make = make,
  fields = {
    x = { "string?", help = "The metric along the x axis.", default = "PSNR", names = "metric", examples = { "loss" } },
    y = {
      "string?", help = "The metric along the y axis.", default = "accuracy", names = "metric", examples = { "error" },
    },
    by = {
      "string|list?", help = "A line joins the arms that agree in these settings or axes.", names = "field",
      examples = { "rule" },
    },
  },
}
