-- confusion {}: for each arm, the share of each class's test images that goes to each class, over all its seeds.
local Canvas = require "plots.draw.canvas"
local cells = require "plots.draw.cells"
local check = require "check"
local files = require "native.files"
local formats = require "native.formats"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local notes = require "plots.text.notes"
local pictures = require "plots.draw.pictures"
local store = require "store.store"
local tables = require "tables"
local text = require "text"

local MOST_CLASSES_IN_A_COLUMN = 10

local function class_names(page, item, arm)
  local path, names = store.folder(page.study, arm.runs[1]) .. "/run.json", {}
  local own = files.exists(path) and check.within(path, formats.parse_json, files.read(path)).class_names or {}
  for class = 1, arm.classes do
    local name = own[class] and own[class] ~= "" and own[class] or tostring(class - 1)
    names[class] = item.classes and item.classes[class] and tables.show(item.classes[class]) or labels.given(item, name)
      or name
  end
  return names
end

local function percent(share)
  return share < 0.05 and "·" or share >= 99.95 and "100"
    or (share >= 9.95 and "%.0f" or "%.1f"):format(share):gsub("^100$", "99+")
end

local function draw(page, item, arm, name, label)
  local counts, totals, seeds = {}, {}, 0
  for _, run in ipairs(arm.runs) do
    local rows = pictures.read(page, run, "confusion")
    for _, row in ipairs(rows or {}) do
      local key = row[1] * arm.classes + row[2]
      counts[key], totals[row[1]] = (counts[key] or 0) + row[3], (totals[row[1]] or 0) + row[3]
    end
    seeds = seeds + (rows and 1 or 0)
  end
  if seeds == 0 then return false end
  local names = class_names(page, item, arm)
  local filled = tables.map(tables.keys(counts), function(key)
    local class, guess = key // arm.classes, key % arm.classes
    local share = 100 * counts[key] / totals[class]
    return {
      row = class + 1, column = guess + 1, value = share, shown = percent(share),
      label = class, predicted = guess, label_name = names[class + 1], predicted_name = names[guess + 1],
      count = counts[key], percent = share,
    }
  end)
  local canvas = Canvas.new(item, {
    width = arm.classes > MOST_CLASSES_IN_A_COLUMN and Canvas.PAGE or Canvas.COLUMN,
    title = pictures.title(item, label),
    mark = notes.mark(page.study, { arm }),
    notes = tables.append({ ("%s test images, %s. An empty cell has none."):format(text.grouped(arm.test_images),
      seeds > 1 and "pooled over " .. text.count(seeds, "seed") or "one seed") }, notes.on(page.study, { arm }, item)),
  })
  cells.draw(canvas, {
    across = names, down = names, x_label = "Predicted class", y_label = "True class",
    value_label = "Share of the true class (%)",
    cells = filled, low = 0, high = 100, palette = "Blues", square = true,
  })
  page:figure(name, canvas, { "label", "predicted", "count", "percent", "label_name", "predicted_name" }, filled)
  return true
end

local function make(page, item, arms)
  pictures.for_each(page, item, arms, function(arm, name, label) return draw(page, item, arm, name, label) end)
end

return { fields = tables.merge(looks.AXES, { classes = "list?" }), check = pictures.check, make = make }
