-- A study's folder, as the items of a report write to it.
local check = require "check"
local csv = require "csv"
local embedded = require "native.embedded"
local files = require "native.files"
local processes = require "native.processes"
local sheet = require "report.sheet"
local tables = require "tables"
local text = require "text"

---@class Page
---@field study Study
---@field arms Measured[]
---@field redraw boolean even the figures whose numbers are unchanged
---@field written table<string, boolean>
---@field figures string[]
local Page = {}
Page.__index = Page

-- Lists what the last report wrote, so that a figure which is no longer made does not linger.
local INDEX = "files.txt"

-- How each kind of file ends. gnuplot exits with 0 even after a failed write.
local ENDINGS = { png = "IEND....$", svg = "</svg>%s*$", pdf = "%%%%EOF%s*$" }

-- Viewers would blur an image inside an SVG.
local SHARP_PIXELS = 'image-rendering="optimizeSpeed" style="image-rendering:pixelated" '

---@param study Study
---@param arms Measured[]
---@param redraw boolean
---@return Page
function Page.new(study, arms, redraw)
  return setmetatable({ study = study, arms = arms, redraw = redraw, written = {}, figures = {} }, Page)
end

---@param name string
---@return string
function Page:path(name)
  return self.study.folder .. "/" .. name
end

---@param name string
---@param bytes string
---@return boolean
function Page:holds(name, bytes)
  return files.exists(self:path(name)) and files.read(self:path(name)) == bytes
end

---@param name string
---@param bytes string
function Page:write(name, bytes)
  if not self:holds(name, bytes) then files.write(self:path(name), bytes) end
  self.written[name] = true
end

---`wanted` as a file's name, and one that this report has not used.
---@param wanted string
---@return string
function Page:free_name(wanted)
  local stem = wanted:gsub("[^%w_.]+", "-"):gsub("^[-.]+", ""):gsub("%-$", ""):sub(1, 100)
  local name, number = stem, 1
  while name == "" or self.written[name .. ".csv"] do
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
    "set output Name.'.'.format.Suffix", embedded["plots/" .. kind .. ".gp"], "unset output", "}", "",
  }), "\n")
end

local function render(page, name, script)
  local suffix = ".partial-" .. files.digest(script):sub(1, 16)
  local folder = page.study.folder
  local prelude = ("cd %s; Suffix = '%s'"):format(text.for_gnuplot(assert(files.absolute(folder))), suffix)
  local draft = name .. ".gp" .. suffix
  files.write(page:path(draft), script)
  local status, output = processes.execute { "gnuplot", "-d", "-e", prelude, "./" .. draft }
  for format, ending in tables.sorted(ENDINGS) do
    local path = page:path(name .. "." .. format)
    local bytes = status == 0 and files.exists(path .. suffix) and files.read(path .. suffix) or ""
    os.remove(path .. suffix)
    if not bytes:sub(-16):find(ending) then check.failure("gnuplot could not draw %s\n%s", path, output) end
    files.write(path, format == "svg" and bytes:gsub("<image ", "<image " .. SHARP_PIXELS) or bytes)
  end
  assert(os.rename(page:path(draft), page:path(name .. ".gp")))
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
  local current = not self.redraw and self:holds(data, numbers) and self:holds(name .. ".gp", script)
  for format in pairs(ENDINGS) do
    current = current and files.exists(self:path(name .. "." .. format))
    self.written[name .. "." .. format] = true
  end
  -- The script goes first and comes back last, so that it vouches for the pictures beside it.
  if not current then os.remove(self:path(name .. ".gp")) end
  self:write(data, numbers)
  self.written[name .. ".gp"], self.written[name .. ".csv"] = true, true
  if not current then render(self, name, script) end
  self.figures[#self.figures + 1] = name .. ".png"
end

---Removes what the last report wrote and this one did not.
function Page:close()
  for name in (files.exists(self:path(INDEX)) and files.read(self:path(INDEX)) or ""):gmatch "[^\n]+" do
    if not self.written[name] and name:find "^[%w_][%w_.-]*$" then os.remove(self:path(name)) end
  end
  self:write(INDEX, table.concat(tables.keys(self.written), "\n") .. "\n")
end

return Page
