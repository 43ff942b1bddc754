-- A report as its items make it. Nothing reaches the study's folder until all of it is made.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local folder = require "store.folder"
local latex = require "plots.text.latex"
local latex_text = require "plots.text.latex_text"
local processes = require "native.processes"
local table_text = require "plots.text.table_text"
local tables = require "tables"
local text = require "text"

---@class Page
---@field study Study
---@field arms Measured[]
---@field old table<string, string> the files of the report that is in the folder now
---@field files table<string, string> those of this one
---@field parts { name: string, layout: Layout?, figure: Canvas? }[] its tables and figures, in order
---@field remarks string[] on what it leaves out
---@field lacking table<string, string> why a figure could not be made, by its name
---@field styles table<string, integer> the line style of each series so far, by its name
local Page = {}
Page.__index = Page

-- How each kind of file ends. gnuplot exits with 0 even after a failed write.
local ENDINGS = { png = "IEND....$", svg = "</svg>%s*$", pdf = "%%%%EOF%s*$" }

---@param study Study
---@param arms Measured[]
---@return Page
function Page.new(study, arms)
  return setmetatable({
    study = study, arms = arms, old = folder.read(study.folder), files = {}, parts = {}, remarks = {}, lacking = {},
    styles = {},
  }, Page)
end

---@param name string
---@param bytes string
function Page:write(name, bytes)
  self.files[name] = bytes
end

---@param remark string for the terminal and index.html
function Page:remark(remark)
  self.remarks[#self.remarks + 1] = remark
  print(remark .. "\n")
end

local function stem_of(wanted)
  return (wanted:gsub("[^%w_.]+", "-"):gsub("^[-.]+", ""):gsub("%-$", ""):sub(1, 100))
end

---@param wanted string a figure that the report should have, and cannot
---@param why string
---@param remedy string
function Page:lack(wanted, why, remedy)
  self.lacking[stem_of(wanted)] = why
  self:remark(("Left out of %s: %s. %s"):format(stem_of(wanted), why, remedy))
end

local function add_part(page, wanted, part)
  local stem = stem_of(wanted)
  local name, number = stem, 1
  while name == "" or page.files[name .. ".csv"] or page.files[name .. ".gp"] do
    number = number + 1
    name = (stem == "" and "item" or stem) .. "-" .. number
  end
  page.parts[#page.parts + 1] = tables.update(part, { name = name })
  return name
end

-- A hidden column is for CSV alone. A metric's name hides those of all its layers.
local function without_hidden(page, item, columns)
  local used = {}
  local kept = tables.map(columns, function(column)
    local key = tables.find(item.hide or {}, function(key)
      return key == column.key or key == column.key:match "^(.-)_%d+$"
    end)
    used[key or column] = true
    return key and { key = column.key, margin = column.margin } or column
  end)
  for _, key in ipairs(item.hide or {}) do
    if not used[key] then page:remark(("The %s at %s has no column '%s'."):format(item.verb, item.place, key)) end
  end
  if tables.find(kept, function(column) return column.title and not (column.shared or column.optional) end) then
    return kept
  end
  check.bad_input "hide leaves no column to show"
end

---Prints a table, and writes it as CSV, Markdown and LaTeX.
---@param item Item
---@param default_name string
---@param content Table
function Page:table(item, default_name, content)
  content = tables.merge(content, { columns = without_hidden(self, item, content.columns) })
  local layout = table_text.layout(content)
  local name = add_part(self, item.file(default_name), { layout = layout })
  self:write(name .. ".csv", table_text.csv(content))
  self:write(name .. ".md", table_text.markdown(layout))
  local label = ("tab:%s:%s"):format(stem_of(self.study.name), name)
  self:write(name .. ".tex", latex.table(table_text.layout(content, true), label, item.width))
  print(table_text.terminal(content))
end

---Writes a figure's script, its numbers and its caption. `draw` makes the pictures.
---@param wanted string
---@param canvas Canvas
---@param columns string[]?
---@param rows table[]?
function Page:figure(wanted, canvas, columns, rows)
  local name = add_part(self, wanted, { figure = canvas })
  self:write(name .. ".gp", canvas:script(name))
  if columns then self:write(name .. ".csv", csv.format(columns, rows)) end
  if not canvas.has_notes then
    local caption = text.printable(table.concat(canvas.notes, " "))
    self:write(name .. ".caption.txt", text.plain(caption) .. "\n")
    self:write(name .. ".caption.tex", latex_text.file(latex_text.flowing(caption) .. "\n"))
  end
  if canvas.outgrown then
    self:remark(("%s needs a height of %.2f inches for its panels and names."):format(name, canvas.height))
  end
end

local TOUCHES = {
  png = function(bytes) return bytes end,
  -- Viewers would blur an image, and fall back on a serif font.
  svg = function(bytes)
    return (bytes:gsub("<image ", '<image image-rendering="optimizeSpeed" style="image-rendering:pixelated" ')
      :gsub('font%-family="DejaVu Sans"', 'font-family="DejaVu Sans, Verdana, sans-serif"'))
  end,
  -- gnuplot rounds the page down to whole points, and the date would change the file each time. No byte may move.
  pdf = function(bytes, canvas)
    local page = ("/MediaBox[0 0 %.4g %.4g]"):format(72 * canvas.width, 72 * canvas.height)
    return (bytes:gsub("/CreationDate %b()", function(date) return (" "):rep(#date) end)
      :gsub("   /MediaBox %b[]", function(box) return #page <= #box and page .. (" "):rep(#box - #page) or nil end, 1))
  end,
}

local function render(page, parts)
  local draft <close> = folder.draft(page.study.folder)
  local command = { "gnuplot", "-d", "-e", "cd " .. text.for_gnuplot(assert(files.absolute(draft.path))) }
  for _, part in ipairs(parts) do
    files.write(("%s/%s.gp"):format(draft.path, part.name), page.files[part.name .. ".gp"])
    command[#command + 1] = "./" .. part.name .. ".gp"
  end
  local _, output = processes.execute(command)
  for _, part in ipairs(parts) do
    for format, ending in tables.sorted(ENDINGS) do
      local name = part.name .. "." .. format
      local bytes = files.exists(draft.path .. "/" .. name) and files.read(draft.path .. "/" .. name) or ""
      if not bytes:sub(-16):find(ending) then check.failure("gnuplot could not draw %s\n%s", name, output) end
      page:write(name, TOUCHES[format](bytes, part.figure))
    end
  end
end

---Draws the figures as PNG, SVG and PDF.
---@param redraw boolean even those whose scripts are unchanged
---@return string[] figures, Failure?
function Page:draw(redraw)
  local figures = tables.filter(self.parts, function(part) return part.figure end)
  local stale = tables.filter(figures, function(part)
    local current = not redraw and self.old[part.name .. ".gp"] == self.files[part.name .. ".gp"]
    for format in pairs(ENDINGS) do current = current and self.old[part.name .. "." .. format] end
    for format in pairs(current and ENDINGS or {}) do
      self:write(part.name .. "." .. format, self.old[part.name .. "." .. format])
    end
    return not current
  end)
  local drawn, failure = true, nil
  if stale[1] then drawn, failure = pcall(render, self, stale) end
  for _, part in ipairs(not drawn and stale or {}) do self.lacking[part.name] = "the figures could not be drawn" end
  return tables.map(figures, function(part) return part.name .. ".png" end), failure
end

return Page
