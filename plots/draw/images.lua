-- Figures of rows of images: one for each arm, or one with a panel for each. They show an arm's first seed, never
-- its best-looking one.
local Canvas = require "plots.draw.canvas"
local notes = require "plots.text.notes"
local pictures = require "plots.draw.pictures"
local results = require "store.results"
local tables = require "tables"
local text = require "text"

local images = {}

---@class Strip: number[][] rows of a file of images
---@field label string? on its left
---@field score string? on its right

local WHITE, SPACE, BETWEEN, LARGEST_IMAGE = 0xFFFFFF, 0.05, 0.14, 0.55
local ROW, CHANNELS, HEIGHT, WIDTH, FIRST_PIXEL = 3, 4, 5, 6, 7 -- the columns of a file of images
-- One column of packed colours. Unpacking them with an expression would take gnuplot five times as long.
local PIXELS = " matrix using 1:2:3 with rgbimage"

---A strip for each value of the file's third column, which becomes its `key`.
---@param rows number[][]
---@return Strip[]
function images.strips(rows)
  local strips = tables.group(rows, function(image) return image[ROW] end)
  table.sort(strips, function(a, b) return a.key < b.key end)
  return strips
end

-- One matrix of packed colours. Tiny images are enlarged, so that the gaps between them stay thin.
local function matrix_of(strips)
  local first, matrix = strips[1][1], {}
  local zoom = math.ceil(16 / math.max(first[HEIGHT], first[WIDTH]))
  local height, width = first[HEIGHT] * zoom, first[WIDTH] * zoom
  local gap = zoom > 1 and 2 or 1 + width // 40
  local plane = first[CHANNELS] >= 3 and first[HEIGHT] * first[WIDTH] or 0
  for y = 0, #strips * (height + gap) - gap - 1 do
    local line, strip, down = {}, strips[y // (height + gap) + 1], y % (height + gap)
    for x = 0, #strips[1] * (width + gap) - gap - 1 do
      local image, across = strip[x // (width + gap) + 1], x % (width + gap)
      local at = FIRST_PIXEL + down // zoom * first[WIDTH] + across // zoom
      local is_pixel = image and down < height and across < width
      line[x + 1] = is_pixel and image[at] << 16 | image[at + plane] << 8 | image[at + 2 * plane] or WHITE
    end
    matrix[y + 1] = line
  end
  return matrix
end

local function margin_for(panels, key, size)
  local labels = {}
  for _, panel in ipairs(panels) do tables.append(labels, tables.map(panel, function(strip) return strip[key] end)) end
  return labels[1] and Canvas.widest(labels, size) + SPACE or 0
end

local function draw_panel(canvas, panel, box)
  local matrix = panel.matrix
  canvas:panel(box, {
    ("unset border; unset tics; set xrange [-0.5:%g]; set yrange [%g:-0.5]"):format(#matrix[1] - 0.5, #matrix - 0.5),
  }, { canvas:block(matrix) .. PIXELS })
  for at, strip in ipairs(panel) do
    local y = box.top + (at - 0.5) * box.height / #panel
    canvas:text(strip.label or "", box.left - SPACE, y, { size = canvas.small, align = "right" })
    canvas:text(strip.score or "", box.left + box.width + SPACE, y, { size = canvas.small, align = "left" })
  end
end

local function draw(canvas, panels)
  local columns = math.min(#panels, canvas.item.panel_columns or 2)
  local left, right = margin_for(panels, "label", canvas.small), margin_for(panels, "score", canvas.small)
  local slot = (canvas.width - 2 * Canvas.EDGE + BETWEEN) / columns
  local width = math.max(0.3,
    math.min(slot - BETWEEN - left - right, canvas.item.width and math.huge or LARGEST_IMAGE * #panels[1][1]))
  local rows, fixed, aspects = {}, canvas.top + canvas.foot + canvas:room_for_mark() - SPACE, 0
  for at, panel in ipairs(panels) do
    local index = (at - 1) // columns + 1
    local row = rows[index] or { aspect = 0, heading = 0 }
    panel.matrix, panel.heading = matrix_of(panel), Canvas.wrap(panel.title, slot - BETWEEN, canvas.size)
    row.aspect = math.max(row.aspect, #panel.matrix / #panel.matrix[1])
    row.heading = math.max(row.heading, #panel.heading * Canvas.line(canvas.size) + 0.02)
    rows[index], row[#row + 1] = row, panel
  end
  for _, row in ipairs(rows) do fixed, aspects = fixed + row.heading + SPACE, aspects + row.aspect end
  if canvas.height then width = math.max(0.3, math.min(width, (canvas.height - fixed) / aspects)) end
  local top = canvas.top
  for _, row in ipairs(rows) do
    for at, panel in ipairs(row) do
      local middle = Canvas.EDGE + (at - 0.5) * slot - BETWEEN / 2
      canvas:paragraph(panel.heading, middle, top, {})
      draw_panel(canvas, panel, {
        left = middle + (left - right - width) / 2, top = top + row.heading, width = width,
        height = width * #panel.matrix / #panel.matrix[1],
      })
    end
    top = top + row.heading + width * row.aspect + SPACE
  end
  canvas:finish(top - SPACE + canvas:room_for_mark())
end

---@param page Page
---@param item Item
---@param arms Measured[]
---@param arrange fun(run: Result, rows: number[][]): Strip[], string the strips, and a note on them
function images.make(page, item, arms, arrange)
  local figures = {}
  pictures.for_each(page, item, arms, function(arm, name, label)
    local rows = pictures.read(page, arm.runs[1], item)
    if not rows then return false end
    local strips, note = arrange(arm.runs[1], rows)
    figures[#figures + 1] = tables.update(strips, { name = name, arm = arm, title = label, note = note })
    return true
  end)
  for _, panels in ipairs(tables.group(figures, function(figure) return item.panels and figure.name or figure end)) do
    local shown = tables.map(panels, function(panel) return results.apart(panel.arm)[1] end)
    local canvas = Canvas.new(item, {
      width = Canvas.width_for(item, #panels),
      title = pictures.title(item, not panels[2] and panels[1].title or nil), mark = notes.mark(page.study, shown),
      notes = tables.append(tables.unique(tables.map(panels, function(panel) return panel.note end)),
        notes.on(page.study, shown, item)),
    })
    for at, panel in ipairs(panels) do
      panel.title = panels[2] and ("(%s) %s"):format(text.letter(at), panel.title or "")
    end
    draw(canvas, panels)
    page:figure(panels[1].name, canvas)
  end
end

return images
