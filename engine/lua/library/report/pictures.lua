-- What the figures of single runs share: a run's picture files, and grids of their images.
local chart = require "report.chart"
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local notes = require "report.notes"
local store = require "study.store"
local tables = require "tables"

local pictures = {}

local MOST_FIGURES, GAP, WHITE, IMAGE_INCHES = 24, 2, 0xFFFFFF, 0.5
local DOWN, CHANNELS, HEIGHT, WIDTH, FIRST_PIXEL = 3, 4, 5, 6, 7 -- the columns of a file of images

-- The study's folder keeps its own copy of the few that it shows, so the store can be shared without any.
local function read(page, run, name)
  local copy = ("run-%s-%s.csv"):format(store.short(run.id), name)
  local path = ("%s/%s.csv"):format(store.folder(page.study, run), name)
  if not files.exists(path) then path = page.study.folder .. "/" .. copy end
  if not files.exists(path) then path = (page.study.home or page.study.folder) .. "/" .. copy end
  if not files.exists(path) then return nil end
  local rows = csv.read(path)
  for _, row in ipairs(rows) do
    for at, cell in ipairs(row) do row[at] = tonumber(cell) or check.bad_input("%s is damaged", path) end
  end
  page:write(copy, files.read(path))
  return rows
end

---Calls `draw` with a file of each arm's first seed: never of the best-looking one.
---@param page Page
---@param arms Measured[]
---@param name "reconstructions"|"generated"|"latent"
---@param draw fun(run: Result, rows: number[][])
function pictures.for_each(page, arms, name, draw)
  local ended = tables.filter(arms, function(arm) return arm.runs[1].values and not arm.runs[1].test_id end)
  for _, arm in ipairs(table.move(ended, 1, MOST_FIGURES, 1, {})) do
    local run = arm.runs[1]
    local rows, folder = read(page, run, name), store.folder(page.study, run)
    if rows and rows[1] then
      draw(run, rows)
    elseif not files.exists(folder .. "/weights.safetensors") then
      print(("%s has no %s.csv. If its rule makes one, remove %s to train it again."):format(arm.name, name, folder))
    end
  end
  if #ended > MOST_FIGURES then print(("Only the first %d arms get a figure of %s.csv."):format(MOST_FIGURES, name)) end
end

local function paste(canvas, image, left, top)
  local plane = image[CHANNELS] >= 3 and image[HEIGHT] * image[WIDTH] or 0
  for y = 0, image[HEIGHT] - 1 do
    for x = 0, image[WIDTH] - 1 do
      local at = FIRST_PIXEL + y * image[WIDTH] + x
      canvas[top + y + 1][left + x + 1] = image[at] << 16 | image[at + plane] << 8 | image[at + 2 * plane]
    end
  end
end

-- One matrix of packed colours, and the names of its columns.
local function canvas_of(strips)
  local height, width = strips[1][1][HEIGHT] + GAP, strips[1][1][WIDTH] + GAP
  local canvas, columns = {}, {}
  for x = 1, #strips[1] * width do columns[x] = x end
  for y = 1, #strips * height do canvas[y] = tables.map(columns, function() return WHITE end) end
  for down, strip in ipairs(strips) do
    for across, image in ipairs(strip) do
      paste(canvas, image, (across - 1) * width + GAP // 2, (down - 1) * height + GAP // 2)
    end
  end
  return canvas, columns
end

---@param item Item
---@param arm Arm
---@return string
function pictures.title(item, arm)
  return item.title and item.title .. ": " .. arm.name or arm.name
end

---Draws a file of images, one row of the figure for each value of its third column.
---@param page Page
---@param item Item
---@param run Result
---@param images number[][]
---@param wording { label_of: (fun(row: integer): string), note: string }
function pictures.draw_grid(page, item, run, images, wording)
  local strips = tables.group(images, function(image) return image[DOWN] end)
  table.sort(strips, function(a, b) return a.key < b.key end)
  local canvas, columns = canvas_of(strips)
  local labels = tables.map(strips, function(strip) return wording.label_of(strip.key) end)
  local width, left = IMAGE_INCHES * #strips[1], 0.25 + chart.room_for(labels)
  local box = {
    width = width, height = width * #canvas / #columns, left = left, right = math.max(0.15, 4 - left - width),
    bottom = 0.04,
  }
  local remarks = tables.append({ wording.note }, notes.on(page.study, { run.arm }))
  page:figure(item.file(item.verb) .. "-" .. run.arm.name, {
    kind = "images", columns = columns, rows = canvas,
    variables = tables.merge(chart.frame(box, pictures.title(item, run.arm), remarks), {
      Labels = labels, Columns = #columns, Rows = #canvas,
    }),
  })
end

return pictures
