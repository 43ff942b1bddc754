-- The files that `regress --update` writes beside a study. People open them in spreadsheets, and save them again.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local formats = require "native.formats"
local tables = require "tables"

local recorded = {}

---@class Form one kind of file. Each row also has a `scale` and an `arm`.
---@field ending string
---@field columns string[]
---@field kinds table<string, "text"|"text?"|"number"|"whole"|"whole?"> of those columns

---@param study Study
---@param form Form
---@return string
function recorded.path(study, form)
  return study.path:gsub("%.lua$", "") .. form.ending
end

local function trimmed(cell)
  return cell:match "^%s*(.-)%s*$"
end

-- The lines from the header on, as lists of cells. The header says what separates them.
local function cells_of(path)
  local lines = "\n" .. files.read(path):gsub("^\xEF\xBB\xBF", ""):gsub("\r\n?", "\n")
  local start, header = lines:lower():match "\n()([^\n]*%f[%w]scale%f[^%w=][^\n]*)"
  local separator = header and header:match "[,;\t|]"
  if not separator then
    check.bad_input("%s has no header with the column 'scale'; save it as CSV in UTF-8, or remove it", path)
  end
  local swapped = { [separator] = ",", [","] = separator }
  local function swap(text) return (text:gsub("[,;\t|]", swapped)) end
  return tables.map(check.within(path, formats.parse_csv, swap(lines:sub(start))), function(cells)
    return table.concat(cells):find "%S" and tables.map(cells, function(cell) return trimmed(swap(cell)) end) or nil
  end)
end

-- A comma is a decimal mark, unless the file has used a point for that.
local function number_in(cell, marks)
  local mark = cell:match "[.,]"
  marks.first = marks.first or mark
  local number = (not mark or mark == marks.first) and tonumber((cell:gsub(",", ".")))
  return number and math.abs(number) < math.huge and number or nil
end

local function value_of(cell, kind, marks)
  if cell == "" then return nil end
  if kind:find "^text" then return cell end
  local number = number_in(cell, marks)
  if kind == "number" or not number then return number end
  return number >= 0 and math.tointeger(number) or nil
end

---@param study Study
---@param form Form
---@return table[] # the rows of every scale; none if there is no file
function recorded.read(study, form)
  local path = recorded.path(study, form)
  if not files.exists(path) then return {} end
  local lines, place, marks = cells_of(path), {}, {}
  for index, name in ipairs(table.remove(lines, 1)) do place[name:lower()] = index end
  local kinds = tables.merge(form.kinds, { scale = "text", arm = "text" })
  return tables.map(lines, function(cells, index)
    local row = {}
    for _, column in ipairs(form.columns) do
      if not place[column] then check.bad_input("%s has no column '%s'", path, column) end
      local cell, kind = cells[place[column]] or "", kinds[column]
      row[column] = value_of(cell, kind, marks)
      local may_be_empty = cell == "" and kind:find "%?$"
      if not (row[column] or may_be_empty) then
        check.bad_input("%s is damaged: row %d has '%s' as its %s", path, index + 1, cell, column)
      end
    end
    row.arm = csv.inert(row.arm) -- a spreadsheet may have dropped the mark
    return row
  end)
end

---@param arm Arm
---@return string # as the files have it
function recorded.name(arm)
  return csv.inert(trimmed(arm.name))
end

---@param study Study
---@param form Form
---@return table<string, table[]> # the rows of the study's scale, by `recorded.name`
function recorded.by_arm(study, form)
  local by_arm = {}
  local rows = tables.filter(recorded.read(study, form), function(row) return row.scale == study.scale end)
  for _, group in ipairs(tables.group(rows, function(row) return row.arm end)) do by_arm[group.key] = group end
  return by_arm
end

---Writes `rows` in place of those of the study's scale, but keeps those of the arms in `untouched`.
---@param study Study
---@param form Form
---@param rows table[]
---@param untouched Arm[]
function recorded.replace(study, form, rows, untouched)
  local stays = {}
  for _, arm in ipairs(untouched) do stays[recorded.name(arm)] = true end
  local kept = tables.filter(recorded.read(study, form), function(row)
    return row.scale ~= study.scale or stays[row.arm]
  end)
  files.write(recorded.path(study, form), csv.format(form.columns, tables.append(kept, rows)))
end

return recorded
