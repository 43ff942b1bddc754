-- One table, laid out for the terminal, CSV, Markdown and LaTeX.
local csv = require "csv"
local tables = require "tables"
local text = require "text"

local sheet = {}

---@class Column
---@field key string in each row, and the column's name in CSV
---@field title string
---@field format string|(fun(value: number): string)? only a column of numbers has one
---@field margin boolean? each row may also have KEY_ci95, which is shown after ±
---@field optional boolean? left out of the layouts for reading if no row has it

---@class Sheet
---@field title string
---@field columns Column[]
---@field rows table[] one with `rule` set starts a new section
---@field notes string[]

local NOTE_WIDTH = 110

local function cell_text(column, row)
  local value, margin = row[column.key], row[column.key .. "_ci95"]
  if value == nil then return "" end
  if type(value) ~= "number" or not column.format then return tables.show(value) end
  if type(column.format) == "function" then return column.format(value) end
  return column.format:format(value) .. (margin and " ± " .. column.format:gsub("%+", ""):format(margin) or "")
end

-- The columns that are shown, and lines of text cells; the first line is the header.
local function cells_of(content, escape)
  local columns = tables.filter(content.columns, function(column)
    return not column.optional or tables.filter(content.rows, function(row) return row[column.key] end)[1]
  end)
  local lines = { tables.map(columns, function(column) return escape(column.title) end) }
  for _, row in ipairs(content.rows) do
    lines[#lines + 1] = tables.map(columns, function(column) return escape(cell_text(column, row)) end)
    lines[#lines].rule = row.rule and #lines > 2
  end
  return columns, lines
end

---@param content Sheet
---@return string
function sheet.terminal(content)
  local columns, lines = cells_of(content, tostring)
  local widths = tables.map(columns, function() return 0 end)
  for _, line in ipairs(lines) do
    for at, cell in ipairs(line) do widths[at] = math.max(widths[at], text.width(cell)) end
  end
  table.insert(lines, 2, tables.map(widths, function(width) return ("-"):rep(width) end))
  local out = { content.title, "" }
  for _, line in ipairs(lines) do
    if line.rule then out[#out + 1] = "" end
    out[#out + 1] = table.concat(tables.map(line, function(cell, at)
      local padding = (" "):rep(widths[at] - text.width(cell))
      return columns[at].format and padding .. cell or cell .. padding
    end), "  "):gsub(" +$", "")
  end
  if content.notes[1] then out[#out + 1] = "" end
  for _, note in ipairs(content.notes) do out[#out + 1] = table.concat(text.wrap(note, NOTE_WIDTH), "\n  ") end
  return table.concat(out, "\n") .. "\n"
end

---@param content Sheet
---@return string
function sheet.csv(content)
  local keys = {}
  for _, column in ipairs(content.columns) do
    tables.append(keys, { column.key, column.margin and column.key .. "_ci95" or nil })
  end
  return csv.format(keys, content.rows)
end

---@param content Sheet
---@return string
function sheet.markdown(content)
  local columns, lines = cells_of(content, text.for_markdown)
  table.insert(lines, 2, tables.map(columns, function(column) return column.format and "---:" or ":---" end))
  local out = { "**" .. text.for_markdown(content.title) .. "**", "" }
  for _, line in ipairs(lines) do out[#out + 1] = "| " .. table.concat(line, " | ") .. " |" end
  for _, note in ipairs(content.notes) do tables.append(out, { "", text.for_markdown(note) }) end
  return table.concat(out, "\n") .. "\n"
end

---A `table` environment that needs the booktabs and graphicx packages. A wide one shrinks to fit.
---@param content Sheet
---@return string
function sheet.latex(content)
  local columns, lines = cells_of(content, text.for_latex)
  local alignment = table.concat(tables.map(columns, function(column) return column.format and "r" or "l" end))
  local out = {
    "% Needs \\usepackage{booktabs,graphicx}", "\\begin{table}", "\\centering",
    "\\caption{" .. text.for_latex(content.title) .. "}\\smallskip",
    "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%", "\\begin{tabular}{" .. alignment .. "}",
    "\\toprule",
  }
  for at, line in ipairs(lines) do
    if at == 2 or line.rule then out[#out + 1] = "\\midrule" end
    out[#out + 1] = table.concat(line, " & ") .. " \\\\"
  end
  tables.append(out, { "\\bottomrule", "\\end{tabular}}" })
  for _, note in ipairs(content.notes) do
    out[#out + 1] = "\\par\\smallskip{\\footnotesize\\raggedright " .. text.for_latex(note) .. "\\par}"
  end
  return table.concat(out, "\n") .. "\n\\end{table}\n"
end

return sheet
