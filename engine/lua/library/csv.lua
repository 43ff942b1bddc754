-- CSV files with a header row.
local check = require "check"
local files = require "native.files"
local formats = require "native.formats"
local tables = require "tables"

local csv = {}

---The rows after the header, and the header. Every row must be as wide as the header.
---@param text string
---@param name string for messages
---@return string[][], string[]
function csv.parse(text, name)
  local rows = check.within(name, formats.parse_csv, (text:gsub("^\xEF\xBB\xBF", "")))
  local header = table.remove(rows, 1) or check.bad_input("%s is empty", name)
  for index, row in ipairs(rows) do
    if #row ~= #header then check.bad_input("%s: row %d has %d cells, not %d", name, index + 1, #row, #header) end
  end
  return rows, header
end

---Reads a file that this program wrote. A last line without its end may be a number cut short.
---@param path string
---@return string[][], string[]
function csv.read(path)
  local text = files.read(path)
  if text:sub(-1) ~= "\n" then check.bad_input("%s is cut short", path) end
  return csv.parse(text, path)
end

---Each row as a record by column name; an empty cell is nil.
---@param rows string[][]
---@param header string[]
---@return table<string, string>[]
function csv.records(rows, header)
  return tables.map(rows, function(row)
    local record = {}
    for column, key in ipairs(header) do
      if row[column] ~= "" then record[key] = row[column] end
    end
    return record
  end)
end

---Text as a cell holds it: a spreadsheet would compute what starts like a formula, unless ' comes first.
---@param text string
---@return string
function csv.inert(text)
  return formats.is_formula(text) and "'" .. text or text
end

---@param value any
---@return string
function csv.cell(value)
  if value == nil then return "" end
  if math.type(value) == "integer" then return tostring(value) end
  if type(value) == "number" then return ("%.10g"):format(value) end
  return formats.to_cell(tables.show(value))
end

---@param columns string[]
---@param records table[]
---@return string
function csv.format(columns, records)
  local lines = { table.concat(tables.map(columns, csv.cell), ",") }
  for _, record in ipairs(records) do
    local cells = {}
    for index, key in ipairs(columns) do cells[index] = csv.cell(record[key]) end
    lines[#lines + 1] = table.concat(cells, ",")
  end
  return table.concat(lines, "\n") .. "\n"
end

return csv
