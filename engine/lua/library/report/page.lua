-- A study's folder, as the items of a report write to it.
local check = require "check"
local csv = require "csv"
local embedded = require "native.embedded"
local files = require "native.files"
local folder = require "report.folder"
local processes = require "native.processes"
local sheet = require "report.sheet"
local tables = require "tables"
local text = require "text"

---@class Page
---@field study Study
---@field arms Measured[]
---@field redraw boolean even the figures whose numbers are unchanged
---@field old table<string, string> the files of the report that is in the folder now
---@field files table<string, string> those of this one
---@field lacking table<string, string> why a figure could not be made, by its name
---@field figures string[]
local Page = {}
Page.__index = Page

-- How each kind of file ends. gnuplot exits with 0 even after a failed write.
local ENDINGS = { png = "IEND....$", svg = "</svg>%s*$", pdf = "%%%%EOF%s*$" }

-- Viewers would blur an image inside an SVG.
local SHARP_PIXELS = 'image-rendering="optimizeSpeed" style="image-rendering:pixelated" '

---@param study Study
---@param arms Measured[]
---@param redraw boolean
---@return Page
function Page.new(study, arms, redraw)
  return setmetatable({
    study = study, arms = arms, redraw = redraw, old = folder.read(study.folder), files = {}, lacking = {},
    figures = {},
  }, Page)
end

---@param name string
---@param bytes string
function Page:write(name, bytes)
  self.files[name] = bytes
end

---`wanted` as a file's name, and one that this report has not used.
---@param wanted string
---@return string
function Page:free_name(wanted)
  local stem = wanted:gsub("[^%w_.]+", "-"):gsub("^[-.]+", ""):gsub("%-$", ""):sub(1, 100)
  local name, number = stem, 1
  while name == "" or self.files[name .. ".csv"] or self.files[name .. ".gp"] do
    number = number + 1
    name = (stem == "" and "item" or stem) .. "-" .. number
  end
  return name
end

---Prints a table, and writes it as CSV, Markdown and LaTeX.
---@param wanted string
---@param content Sheet
function Page:table(wanted, content)
  local name = self:free_name(wanted)
  self:write(name .. ".csv", sheet.csv(content))
  self:write(name .. ".md", sheet.markdown(content))
  self:write(name .. ".tex", sheet.latex(content))
  print(sheet.terminal(content))
end

local function literal(value)
  if type(value) == "boolean" then return value and "1" or "0" end
  if math.type(value) == "integer" then return tostring(value) end
  if type(value) == "number" then return ("%.10e"):format(value) end
  -- These two would pass into the SVG as markup. An invisible character breaks them up.
  return text.for_gnuplot((value:gsub("&#", "&\u{2060}#"):gsub("]]>", "]]\u{2060}>")))
end

-- A whole script: the labels and sizes, and then the plot's own text from plots/.
local function script_for(name, kind, variables)
  local lines = { "# To change this figure, edit a copy of this file and run gnuplot on it in this folder." }
  for key, value in tables.sorted(tables.merge(variables, { Name = name })) do
    if type(value) ~= "table" then
      lines[#lines + 1] = ("%s = %s"):format(key, literal(value))
    else
      lines[#lines + 1] = ("array %s[%d]"):format(key, math.max(1, #value))
      for at, item in ipairs(value) do lines[#lines + 1] = ("%s[%d] = %s"):format(key, at, literal(item)) end
    end
  end
  return table.concat(tables.append(lines, {
    "", embedded["plots/style.gp"], variables.Series and embedded["plots/axes.gp"] or "",
    "do for [format in Formats] {", "eval terminal(format)",
    "set output Name.'.'.format", embedded["plots/" .. kind .. ".gp"], "unset output", "}", "",
  }), "\n")
end

local function render(page, name, data)
  local draft <close> = folder.draft(page.study.folder)
  for _, file in ipairs { name .. ".gp", data } do files.write(draft.path .. "/" .. file, page.files[file]) end
  local prelude = "cd " .. text.for_gnuplot(assert(files.absolute(draft.path)))
  local status, output = processes.execute { "gnuplot", "-d", "-e", prelude, "./" .. name .. ".gp" }
  for format, ending in tables.sorted(ENDINGS) do
    local file = name .. "." .. format
    local path = draft.path .. "/" .. file
    local bytes = status == 0 and files.exists(path) and files.read(path) or ""
    if not bytes:sub(-16):find(ending) then check.failure("gnuplot could not draw %s\n%s", file, output) end
    page:write(file, format == "svg" and bytes:gsub("<image ", "<image " .. SHARP_PIXELS) or bytes)
  end
end

---@class Figure
---@field kind string the script in plots/
---@field variables table<string, any> for that script
---@field columns string[]
---@field rows table[] numbers only: gnuplot misreads text in CSV

---Writes a figure's numbers and script, and draws it as PNG, SVG and PDF.
---@param wanted string
---@param figure Figure
function Page:figure(wanted, figure)
  local name = self:free_name(wanted)
  local data = name .. (figure.kind == "images" and ".pixels.csv" or ".csv")
  local numbers = csv.format(figure.columns, figure.rows)
  local script = script_for(name, figure.kind, tables.merge(figure.variables, { Data = data }))
  local current = not self.redraw and self.old[data] == numbers and self.old[name .. ".gp"] == script
  for format in pairs(ENDINGS) do current = current and self.old[name .. "." .. format] end
  self:write(data, numbers)
  self:write(name .. ".gp", script)
  for format in pairs(current and ENDINGS or {}) do
    self:write(name .. "." .. format, self.old[name .. "." .. format])
  end
  if not current then
    local drawn, failure = pcall(render, self, name, data)
    if not drawn then self.failure, self.lacking[name] = failure, "a figure could not be drawn" end
  end
  self.figures[#self.figures + 1] = name .. ".png"
end

return Page
