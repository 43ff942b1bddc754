-- confusion {}: for each arm, the share of each class's test images that goes to each class, over all its seeds.
local Canvas = require "plots.draw.canvas"
local cells = require "plots.draw.cells"
local colours = require "plots.draw.colours"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local notes = require "plots.text.notes"
local pictures = require "plots.draw.pictures"
local planned = require "store.planned"
local tables = require "tables"
local text = require "text"

local MOST_CLASSES_IN_A_COLUMN = 10

-- Names come from the data as it is now, since a stored run outlasts the renaming of a folder.
local function class_names(item, arm)
  local own, names = planned.products(arm).class_names or {}, {}
  for class = 1, arm.classes do
    local name = own[class] ~= "" and own[class] or tostring(class - 1)
    local listed = item.classes and item.classes[class]
    names[class] = listed and tables.show(listed) or labels.given(item, name) or name
  end
  return names
end

local function percent(share)
  if share < 0.05 then return "·" end
  if share >= 99.95 then return "100" end
  return ((share >= 9.95 and "%.0f" or "%.1f"):format(share):gsub("^100$", "99+"))
end

-- The cells of all the seeds, each with its count, and how many seeds have the file.
local function pooled(page, item, arm)
  local all, seeds = {}, 0
  for _, run in ipairs(arm.runs) do
    local rows = pictures.read(page, run, item)
    seeds = seeds + (rows and 1 or 0)
    tables.append(all, rows or {})
  end
  local counted = tables.map(tables.group(all, function(row) return row[1] .. " " .. row[2] end), function(same)
    local cell = { label = same[1][1], predicted = same[1][2], count = 0 }
    for _, row in ipairs(same) do cell.count = cell.count + row[3] end
    return cell
  end)
  table.sort(counted, function(a, b) return a.label < b.label or a.label == b.label and a.predicted < b.predicted end)
  return counted, seeds
end

local function draw(page, item, arm, name, label)
  local filled, seeds = pooled(page, item, arm)
  if seeds == 0 then return false end
  local names, totals = class_names(item, arm), {}
  -- A network may have more outputs than the data has classes. Each that was ever chosen gets a column.
  local across, column_of = tables.merge(names), {}
  for _, cell in ipairs(filled) do
    totals[cell.label] = (totals[cell.label] or 0) + cell.count
    column_of[cell.predicted] = cell.predicted + 1
  end
  for output in tables.sorted(column_of) do
    if output >= #names then across[#across + 1], column_of[output] = ("spare %d"):format(output), #across + 1 end
  end
  for _, cell in ipairs(filled) do
    local share = 100 * cell.count / totals[cell.label]
    cell.row, cell.column = cell.label + 1, column_of[cell.predicted]
    cell.value, cell.percent, cell.shown = share, share, percent(share)
    cell.label_name, cell.predicted_name = names[cell.row], across[cell.column]
  end
  local canvas = Canvas.new(item, {
    width = arm.classes > MOST_CLASSES_IN_A_COLUMN and Canvas.PAGE or Canvas.COLUMN,
    title = pictures.title(item, label),
    mark = notes.mark(page.study, { arm }),
    notes = tables.append({ ("%s test images, %s. An empty cell has none."):format(text.grouped(arm.test_images),
      seeds > 1 and "pooled over " .. text.count(seeds, "seed") or "one seed") }, notes.on(page.study, { arm }, item)),
  })
  cells.draw(canvas, {
    across = across, down = names, x_label = "Predicted class", y_label = "True class",
    value_label = "Share of the true class (%)",
    cells = filled, low = 0, high = 100, scale = colours.SCALES.blues, square = true,
  })
  page:figure(name, canvas, { "label", "predicted", "count", "percent", "label_name", "predicted_name" }, filled)
  return true
end

local function make(page, item, arms)
  pictures.for_each(page, item, arms, function(arm, name, label) return draw(page, item, arm, name, label) end)
end

return {
  help = "Draws each arm's confusion matrix on the test images, pooled over its seeds.",
  needs = "a rule that classifies", shares = { looks.FIGURE, looks.AXES }, check = pictures.check, make = make,
  fields = {
    classes = {
      "list?", help = "The names of the classes.", default = "the data's own", examples = { { "one", "two" } },
    },
  },
}
