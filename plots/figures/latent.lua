-- latent { x = 1, y = 2 }: test images by class on two units of the latent layer, for rules that have one.
local chart = require "plots.draw.chart"
local check = require "check"
local csv = require "csv"
local looks = require "plots.looks"
local pictures = require "plots.draw.pictures"
local planned = require "store.planned"
local results = require "store.results"
local statistics = require "store.statistics"
local tables = require "tables"

local LABEL = 2 -- the column of latent.csv before the first unit

-- The columns of the units, from the one that varies most.
local function columns_by_spread(rows)
  local columns, spread = {}, {}
  for column = LABEL + 1, #rows[1] do
    columns[#columns + 1] = column
    spread[column] = statistics.estimate(tables.map(rows, function(row) return row[column] end)).sd or 0
  end
  table.sort(columns, function(a, b) return spread[a] > spread[b] or (spread[a] == spread[b] and a < b) end)
  return columns
end

local function column_of(header, unit, arm)
  for column, name in ipairs(header) do
    if name == "z" .. unit then return column end
  end
  check.bad_input("the latent layer of '%s' has no stored unit %d", arm.name, unit)
end

local function class_name(arm, label)
  if label == pictures.NO_LABEL then return "" end
  local name = (planned.products(arm).class_names or {})[label + 1]
  return name ~= "" and name or "Class " .. label
end

local function draw(page, item, arm, name, label)
  local x, y
  local rows, header = pictures.read(page, arm.runs[1], item, function(rows, header, copy)
    local widest = columns_by_spread(rows)
    x = item.x and column_of(header, item.x, arm) or widest[1]
    y = item.y and column_of(header, item.y, arm) or widest[2] or widest[1]
    local kept = { "image", "label", header[x], header[y] }
    return csv.format(tables.unique(tables.append(kept, copy and select(2, csv.parse(copy, name)) or {})),
      csv.records(rows, header))
  end)
  if not rows then return false end
  local classes = tables.group(rows, function(row) return row[LABEL] end)
  table.sort(classes, function(a, b) return a.key < b.key end)
  local clouds = tables.map(classes, function(class)
    return tables.update(tables.map(class, function(row) return { x = row[x], y = row[y] } end),
      { name = class_name(arm, class.key), form = "cloud" })
  end)
  chart.draw(page, item, name, {
    title = pictures.title(item, label), arms = { results.apart(arm)[1] }, panels = { clouds }, averaged = {},
    x = { label = "Latent unit " .. header[x]:sub(2), scale = item.log_x and "log" or nil },
    y = { label = "Latent unit " .. header[y]:sub(2), scale = item.log_y and "log" or nil },
    notes = { ("The first %d test images, seed %d%s."):format(#rows, arm.runs[1].seed,
      (item.x or item.y) and "" or ", on the two units that vary most") },
  })
  return true
end

local function make(page, item, arms)
  pictures.for_each(page, item, arms, function(arm, name, label) return draw(page, item, arm, name, label) end)
end

local function unit_on(axis)
  return {
    "count?", help = ("The unit along the %s axis, counted from 1."):format(axis), default = "one that varies most",
    examples = { 1, 2 },
  }
end

return {
  help = "Plots each arm's test images on two units of its latent layer, marked by class.",
  needs = "a rule whose last layer is latent", of_the_weights = true,
  shares = { looks.FIGURE, looks.AXES, looks.CHART }, check = pictures.check, make = make,
  fields = { x = unit_on "x", y = unit_on "y" },
}
