-- latent { x = 1, y = 2 }: test images by class on two units of the latent layer, for rules that have one.
local chart = require "report.chart"
local check = require "check"
local pictures = require "report.pictures"
local statistics = require "report.statistics"
local tables = require "tables"

local LABEL = 2 -- the column of latent.csv before the first unit

local function units_by_spread(rows)
  local units, spread = {}, {}
  for unit = 1, #rows[1] - LABEL do
    units[unit] = unit
    spread[unit] = statistics.estimate(tables.map(rows, function(row) return row[LABEL + unit] end)).sd or 0
  end
  table.sort(units, function(a, b) return spread[a] > spread[b] or (spread[a] == spread[b] and a < b) end)
  return units
end

local function make(page, item, arms)
  pictures.for_each(page, arms, "latent", function(run, rows)
    local units = units_by_spread(rows)
    local x, y = item.x or units[1], item.y or units[2] or units[1]
    if math.max(x, y) > #units then check.bad_input("the latent layer of '%s' has %d units", run.arm.name, #units) end
    local classes = tables.group(rows, function(row) return row[LABEL] end)
    table.sort(classes, function(a, b) return a.key < b.key end)
    local series = tables.map(classes, function(class)
      local points = tables.map(class, function(row) return { x = row[LABEL + x], y = row[LABEL + y] } end)
      points.name = "class " .. class.key
      return points
    end)
    chart.draw(page, item.file "latent" .. "-" .. run.arm.name, {
      kind = "scatter", title = pictures.title(item, run.arm), arms = { run.arm }, series = series,
      x = { label = ("Latent unit %d"):format(x) }, y = { label = ("Latent unit %d"):format(y) },
      notes = { ("The first %d test images, seed %d.%s"):format(#rows, run.seed,
        (item.x or item.y) and "" or (" Of %d units, the two that vary most."):format(#units)) },
    })
  end)
end

return { fields = { x = "count?", y = "count?" }, make = make }
