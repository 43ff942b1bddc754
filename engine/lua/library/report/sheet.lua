-- One table, laid out for the terminal, CSV and Markdown, and made ready for LaTeX and HTML.
local csv = require "csv"
local tables = require "tables"
local text = require "text"

local sheet = {}

---@class Column
---@field key string in each row, and the column's name in CSV
---@field title string? a column without one is for CSV alone
---@field group string? a heading over it and its neighbours
---@field flat string? its title where there is no room for that heading
---@field format string|(fun(value: number): string)? only a column of numbers has one
---@field margin boolean? each row may also have KEY_ci95, which is shown after ±
---@field names_row boolean?
---@field optional boolean? left out for reading if no row has it
---@field shared (fun(shown: string): string?)? if all rows agree, gives the note that replaces the column for reading

---@class Row: table<string, any>
---@field shown table<string, string>? what is read in place of a value, by key
---@field bold table<string, boolean>?
---@field footnotes table<string, string>?
---@field starts_section boolean?

---@class Sheet
---@field title string
---@field columns Column[]
---@field rows Row[]
---@field notes string[]

---@class Layout a sheet as it is read
---@field title string
---@field columns (Column|{ span: integer })[]
---@field lines { [integer]: { text: string, bold: boolean?, mark: string? }, rule: boolean? }[]
---@field notes { text: string, mark: string? }[]

local NOTE_WIDTH = 110

local function cell_text(column, row)
  local value, margin = row[column.key], row[column.key .. "_ci95"]
  if row.shown and row.shown[column.key] then return text.printable(row.shown[column.key]) end
  if value == nil then return "" end
  if type(value) ~= "number" or not column.format then return text.printable(tables.show(value)) end
  if type(column.format) == "function" then return column.format(value) end
  return (column.format:format(value) .. (margin and " ± " .. column.format:gsub("%+", ""):format(margin) or ""))
    :gsub("^%-", "−")
end

local function columns_to_read(content, notes)
  local columns = tables.filter(content.columns, function(column)
    local texts = tables.unique(tables.map(content.rows, function(row) return (cell_text(column, row)) end))
    if not column.title or (column.optional or column.shared) and #texts < 2 and (texts[1] or "") == "" then
      return false
    end
    if not column.shared or #texts > 1 then return true end
    notes[#notes + 1] = column.shared(texts[1])
  end)
  local spans = {}
  for _, column in ipairs(columns) do spans[column.group or ""] = (spans[column.group or ""] or 0) + 1 end
  return tables.map(columns, function(column) return tables.merge(column, { span = spans[column.group or ""] }) end)
end

---@param content Sheet
---@return Layout
function sheet.layout(content)
  local shared, notes, marks = {}, {}, {}
  local columns = columns_to_read(content, shared)
  local function mark_of(footnote)
    if footnote and not marks[footnote] then
      marks[footnote] = string.char(("a"):byte() + #notes % 26):rep(#notes // 26 + 1)
      notes[#notes + 1] = { text = text.printable(footnote), mark = marks[footnote] }
    end
    return marks[footnote]
  end
  local lines = tables.map(content.rows, function(row, at)
    return tables.update(tables.map(columns, function(column)
      local bold, footnote = (row.bold or {})[column.key], (row.footnotes or {})[column.key]
      return { text = cell_text(column, row), bold = bold, mark = mark_of(footnote) }
    end), { rule = row.starts_section and at > 1 })
  end)
  if shared[1] then notes[#notes + 1] = { text = ("Every row: %s."):format(table.concat(shared, ", ")) } end
  for _, note in ipairs(content.notes or {}) do
    notes[#notes + 1] = note ~= "" and { text = text.printable(note) } or nil
  end
  return { title = content.title, columns = columns, lines = lines, notes = notes }
end

local function flat_title(column)
  return column.flat or (column.group and column.group .. ": " or "") .. column.title
end

---@param content Sheet
---@return string
function sheet.terminal(content)
  local layout, starred = sheet.layout(content), {}
  for _, line in ipairs(layout.lines) do
    for at, cell in ipairs(line) do starred[at] = starred[at] or cell.bold end
  end
  local lines = { tables.map(layout.columns, function(column) return text.plain(flat_title(column)) end) }
  for _, line in ipairs(layout.lines) do
    lines[#lines + 1] = tables.update(tables.map(line, function(cell, at)
      local star = cell.bold and "*" or starred[at] and " " or ""
      return text.plain(cell.text) .. (cell.mark and " [" .. cell.mark .. "]" or "") .. star
    end), { rule = line.rule })
  end
  local widths = tables.map(layout.columns, function() return 0 end)
  for _, line in ipairs(lines) do
    for at, cell in ipairs(line) do widths[at] = math.max(widths[at], text.width(cell)) end
  end
  table.insert(lines, 2, tables.map(widths, function(width) return ("-"):rep(width) end))
  local out = { text.plain(layout.title), "" }
  for _, line in ipairs(lines) do
    if line.rule then out[#out + 1] = "" end
    out[#out + 1] = table.concat(tables.map(line, function(cell, at)
      local padding = (" "):rep(widths[at] - text.width(cell))
      return layout.columns[at].format and padding .. cell or cell .. padding
    end), "  "):gsub(" +$", "")
  end
  if layout.notes[1] then out[#out + 1] = "" end
  for _, note in ipairs(layout.notes) do
    local paragraph = (note.mark and "[" .. note.mark .. "] " or "") .. text.plain(note.text):gsub("^Bold:", "*:")
    out[#out + 1] = table.concat(text.wrap(paragraph, NOTE_WIDTH), "\n  ")
  end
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

---@param mark string?
---@return string # for Markdown and HTML
function sheet.raised(mark)
  return mark and "<sup>" .. mark .. "</sup>" or ""
end

---@param layout Layout
---@return string
function sheet.markdown(layout)
  local lines = {
    tables.map(layout.columns, function(column) return text.for_markdown(flat_title(column)) end),
    tables.map(layout.columns, function(column) return column.format and "---:" or ":---" end),
  }
  for _, line in ipairs(layout.lines) do
    lines[#lines + 1] = tables.map(line, function(cell)
      return (cell.bold and "**%s**" or "%s"):format(text.for_markdown(cell.text)) .. sheet.raised(cell.mark)
    end)
  end
  local out = { "**" .. text.for_markdown(layout.title) .. "**", "" }
  for _, line in ipairs(lines) do out[#out + 1] = "| " .. table.concat(line, " | ") .. " |" end
  for _, note in ipairs(layout.notes) do
    tables.append(out, { "", sheet.raised(note.mark) .. text.for_markdown(note.text) })
  end
  return table.concat(out, "\n") .. "\n"
end

return sheet
