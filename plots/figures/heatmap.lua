-- heatmap { x = "iterations", y = "lambda_b", value = "accuracy" }: a cell for each arm.
local Canvas = require "plots.draw.canvas"
local cells = require "plots.draw.cells"
local check = require "check"
local colours = require "plots.draw.colours"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local results = require "store.results"
local tables = require "tables"

local MOST_CELLS_ALONG = 200

local function check_item(item, arms)
  local spec = item.value or metrics.foremost(arms)
  metrics.check(item, arms, spec)
  for _, part in ipairs(fields.parts(arms, item.each)) do
    local other = fields.varying(part, { item.x, item.y })[1]
    if other then check.bad_input("arms in one cell differ in '%s'; part them with each, or with where", other) end
    local units = metrics.units(part, (metrics.parse(spec)))
    if units[2] then
      check.bad_input("one scale of colours cannot show both %s; part the arms with each, or with where",
        table.concat(units, " and "))
    end
  end
  for _, field in ipairs { item.x, item.y } do
    if #fields.group(arms, field) > MOST_CELLS_ALONG then
      check.bad_input("'%s' has more than %d values", field, MOST_CELLS_ALONG)
    end
  end
end

local function make(page, item, arms)
  local measure = metrics.wanted(page, item, arms, item.value or metrics.foremost(arms))[1]
  if not measure then return end
  local across, up = fields.sorted_parts(arms, item.x), fields.sorted_parts(arms, item.y)
  local grid = {
    across = tables.map(across, function(part) return labels.value(item, part.example, item.x) end),
    down = tables.map(up, function(_, at) return labels.value(item, up[#up + 1 - at].example, item.y) end),
    x_label = labels.field(item, item.x), y_label = labels.field(item, item.y),
    value_label = metrics.label(item, measure, true),
    cells = {}, low = math.huge, high = -math.huge, scale = colours.SCALES.viridis,
  }
  local rows_of, format = {}, metrics.format(item, measure, arms)
  for at, part in ipairs(up) do
    for _, arm in ipairs(part) do rows_of[arm] = tables.append(rows_of[arm] or {}, { at }) end
  end
  for column, part in ipairs(across) do
    for _, arm in ipairs(part) do
      local mean = results.estimate(arm, measure).mean
      for _, at in ipairs(mean and rows_of[arm] or {}) do
        grid.low, grid.high = math.min(grid.low, mean), math.max(grid.high, mean)
        table.insert(grid.cells, {
          column = column, row = #up + 1 - at, value = mean, shown = format:format(mean),
          x = planned.field(part.example, item.x), y = planned.field(up[at].example, item.y), arm = arm.name,
        })
      end
    end
  end
  if grid.high - grid.low <= 1e-6 * math.abs(grid.high) then grid.low, grid.high = grid.low - 0.5, grid.high + 0.5 end
  local remarks = {
    "Each cell is a mean over seeds; summary.csv has the intervals.",
    #grid.cells < #across * #up and "An empty cell has no result." or nil,
  }
  tables.append(remarks, notes.on_floors(item, arms, measure))
  local canvas = Canvas.new(item, {
    width = Canvas.COLUMN, title = item.title, mark = notes.mark(page.study, arms),
    notes = tables.append(remarks, notes.on(page.study, arms, item)),
  })
  cells.draw(canvas, grid)
  page:figure(item.file((item.value or measure.metric) .. "-map"), canvas, { "x", "y", "value", "arm" }, grid.cells)
end

return {
  help = "Draws a metric at the final epoch over two settings, with a cell for each arm.",
  shares = { looks.FIGURE, looks.AXES }, check = check_item, make = make,
  fields = {
    x = { "string", help = "The setting or axis of the columns.", names = "field", examples = { "lr_w" } },
    y = { "string", help = "The setting or axis of the rows.", names = "field", examples = { "rule" } },
    value = {
      "string?", help = "The metric in the cells.", default = "accuracy", names = "metric", examples = { "psnr:2" },
    },
  },
}
