-- reconstructions {}: for each arm that reconstructs, test images above what each layer makes of them.
local chart = require "report.chart"
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local metrics = require "report.metrics"
local notes = require "report.notes"
local results = require "report.results"
local store = require "study.store"
local tables = require "tables"

local MOST_FIGURES, GAP, WHITE, IMAGE_INCHES = 24, 2, 0xFFFFFF, 0.5
local FIRST_PIXEL = 7

-- The study's folder keeps its own copy of the few that it shows, so the store can be shared without any.
local function read_images(page, run)
  local copy = ("images-%s.csv"):format(store.short(run.id))
  local path = store.folder(page.study, run) .. "/reconstructions.csv"
  if not files.exists(path) then path = page:path(copy) end
  if not files.exists(path) then return nil end
  local rows = csv.read(path)
  for _, row in ipairs(rows) do
    for at, cell in ipairs(row) do
      row[at] = math.tointeger(tonumber(cell)) or check.bad_input("%s is damaged", path)
    end
    if #row ~= FIRST_PIXEL - 1 + row[4] * row[5] * row[6] then check.bad_input("%s is damaged", path) end
  end
  page:write(copy, files.read(path))
  return rows
end

local function paste(canvas, row, left, top)
  local channels, height, width = row[4], row[5], row[6]
  local plane = channels >= 3 and height * width or 0
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      local at = FIRST_PIXEL + y * width + x
      canvas[top + y + 1][left + x + 1] = row[at] << 16 | row[at + plane] << 8 | row[at + 2 * plane]
    end
  end
end

-- One matrix of packed colours, with a row of images for each layer. Also gives the layers and the columns.
local function canvas_of(rows)
  local layers = tables.group(rows, function(row) return row[3] end)
  table.sort(layers, function(a, b) return a.key < b.key end)
  local height, width = rows[1][5] + GAP, rows[1][6] + GAP
  local canvas, columns = {}, {}
  for x = 1, #layers[1] * width do columns[x] = x end
  for y = 1, #layers * height do canvas[y] = tables.map(columns, function() return WHITE end) end
  for down, layer in ipairs(layers) do
    for across, row in ipairs(layer) do
      paste(canvas, row, (across - 1) * width + GAP // 2, (down - 1) * height + GAP // 2)
    end
  end
  return canvas, layers, columns
end

local function draw(page, item, arm, run, rows)
  local canvas, layers, columns = canvas_of(rows)
  local labels = tables.map(layers, function(layer)
    local psnr = results.value(run, store.measure("test", "psnr", layer.key))
    return layer.key == 1 and "Original" or "Layer " .. layer.key .. (psnr and (": %.1f dB"):format(psnr) or "")
  end)
  local width = IMAGE_INCHES * math.max(#layers[1], 6)
  local box = {
    width = width, height = width * #canvas / #columns, left = 0.25 + chart.room_for(labels), right = 0.15, bottom = 0,
  }
  local floor = results.value(run, metrics.floor(store.measure("test", "psnr")))
  local remarks = { ("The first test image of each class, seed %d.%s"):format(run.seed,
    floor and (" PSNR is the mean over the test images; all black scores %.1f dB."):format(floor) or "") }
  local title = item.title and item.title .. ": " .. arm.name or arm.name
  page:figure(item.file "reconstructions" .. "-" .. arm.name, {
    kind = "images", columns = columns, rows = canvas,
    variables = tables.merge(chart.frame(box, title, tables.append(remarks, notes.on(page.study, { arm }))), {
      Labels = labels, Columns = #columns, Rows = #canvas,
    }),
  })
end

-- Always the first seed, never the best-looking one.
local function make(page, item, arms)
  local shown = tables.filter(arms, function(arm) return arm.runs[1].values and not arm.runs[1].test_id end)
  for _, arm in ipairs(table.move(shown, 1, MOST_FIGURES, 1, {})) do
    local rows = read_images(page, arm.runs[1])
    if rows and rows[1] then
      draw(page, item, arm, arm.runs[1], rows)
    elseif metrics.find({ arm }, "psnr")[1] then
      print(("The reconstructions of %s were not kept; remove %s to train it again."):format(arm.name,
        store.folder(page.study, arm.runs[1])))
    end
  end
  if #shown > MOST_FIGURES then print(("Only the first %d arms get reconstructions."):format(MOST_FIGURES)) end
end

return { fields = {}, make = make }
