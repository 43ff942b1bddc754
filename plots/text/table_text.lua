-- One table, laid out for the terminal, CSV and Markdown, and made ready for LaTeX and HTML.
local csv = require "csv"
local tables = require "tables"
local text = require "text"

local table_text = {}

---@class Column
---@field key string in each row, and the column's name in CSV
---@field title string? a column without one is for CSV alone
---@field group string? a heading over it and its neighbours
---@field flat string? its title where there is no room for that heading
---@field format string|(fun(value: number): string)? only a column of numbers has one
---@field margin string? such as "_ci95": each row may also have KEY_ci95, which is shown after ±
---@field names_row boolean?
---@field aside boolean? a last column of remarks
---@field optional boolean? left out for reading if no row has it
---@field shared (fun(shown: string): string?)? if all rows agree, gives the note that replaces the column for reading

---@class Row: table<string, any>
---@field shown table<string, string>? what is read in place of a value, by key
---@field bold table<string, boolean>?
---@field footnotes table<string, string[]>?
---@field starts_section boolean?

---@class Table
---@field title string
---@field columns Column[]
---@field rows Row[]
---@field notes string[]

---@class Cell
---@field text string
---@field margin string?
---@field bold boolean?
---@field mark string? of its footnotes

---@class Layout a table as it is read
---@field title string
---@field columns (Column|{ span: integer })[] `span` counts the columns of its group from it on
---@field lines { [integer]: Cell, rule: boolean? }[]
---@field notes { text: string, mark: string? }[]

local NOTE_WIDTH = 110

local function cell_of(column, row)
  local value, margin, format = row[column.key], column.margin and row[column.key .. column.margin], column.format
  local shown = (row.shown or {})[column.key]
  if shown or value == nil then return { text = text.printable(shown or "") } end
  if type(value) ~= "number" or not format then return { text = text.printable(tables.show(value)) } end
  if type(format) == "function" then return { text = format(value) } end
  return {
    text = format:format(value):gsub("^%-", "−"), margin = margin and format:gsub("%+", ""):format(margin),
    bold = (row.bold or {})[column.key],
  }
end

-- The columns that are worth reading, and what is said in place of those in which all rows agree.
local function columns_to_read(content, compact)
  local columns, shared = {}, {}
  for _, column in ipairs(content.columns) do
    local texts = tables.unique(tables.map(content.rows, function(row) return cell_of(column, row).text end))
    local is_empty = #texts < 2 and (texts[1] or "") == ""
    if column.shared and #texts < 2 then
      shared[#shared + 1] = not is_empty and column.shared(texts[1]) or nil
    elseif column.title and not (column.optional and is_empty) then
      columns[#columns + 1] = tables.merge(column)
    end
  end
  local aside = compact and columns[#columns].aside and table.remove(columns)
  for at = #columns, 1, -1 do
    local following = columns[at + 1] or {}
    columns[at].span = columns[at].group and columns[at].group == following.group and following.span + 1 or 1
  end
  return columns, shared, aside
end

---@param content Table
---@param compact boolean? with footnotes in place of a last column of remarks
---@return Layout
function table_text.layout(content, compact)
  local columns, shared, aside = columns_to_read(content, compact)
  local notes, marks = {}, {}
  local function add_footnote(cell, footnote)
    if not marks[footnote] then
      marks[footnote] = text.letter(#notes + 1)
      notes[#notes + 1] = { text = text.printable(footnote), mark = marks[footnote] }
    end
    cell.mark = (cell.mark and cell.mark .. "," or "") .. marks[footnote]
  end
  local lines = tables.map(content.rows, function(row, index)
    local line, name = { rule = row.starts_section and index > 1 }, 1
    for at, column in ipairs(columns) do
      line[at] = cell_of(column, row)
      for _, footnote in ipairs((row.footnotes or {})[column.key] or {}) do add_footnote(line[at], footnote) end
      if column.names_row and line[at].text ~= "" then name = at end
    end
    if aside and row[aside.key] then add_footnote(line[name], row[aside.key]:gsub("^%l", string.upper) .. ".") end
    return line
  end)
  if shared[1] then notes[#notes + 1] = { text = ("Every row: %s."):format(table.concat(shared, ", ")) } end
  for _, note in ipairs(content.notes or {}) do notes[#notes + 1] = { text = text.printable(note) } end
  return { title = content.title, columns = columns, lines = lines, notes = notes }
end

local function starts_group(columns, at)
  return columns[at].group and columns[at].group ~= (columns[at - 1] or {}).group
end

local function padded(words, width, on_the_left)
  local padding = (" "):rep(width - text.width(words))
  return on_the_left and padding .. words or words .. padding
end

local function widths_of(lines)
  local widths = {}
  for _, line in ipairs(lines) do
    for at, words in ipairs(line) do widths[at] = math.max(widths[at] or 0, text.width(words)) end
  end
  return widths
end

-- The headings over groups of columns, if there are any. A group's first column widens to hold its heading.
local function line_of_groups(columns, widths)
  local headings = tables.map(columns, function(column, at)
    if not starts_group(columns, at) then return not column.group and (" "):rep(widths[at]) or nil end
    local heading, room = " " .. text.plain(column.group) .. " ", -2
    for other = at, at + column.span - 1 do room = room + widths[other] + 2 end
    local spare = room - text.width(heading)
    widths[at] = widths[at] + math.max(0, -spare)
    return ("-"):rep(spare // 2) .. heading .. ("-"):rep(spare - spare // 2)
  end)
  return table.concat(headings, "  "):match "^.*%S"
end

-- What follows the value in a terminal, where a star stands for bold.
local function tail_of(cell)
  local margin = cell.margin and " ± " .. cell.margin or ""
  local star = cell.bold and "*" or ""
  return margin .. star .. (cell.mark and " [" .. cell.mark .. "]" or "")
end

---@param content Table
---@return string
function table_text.terminal(content)
  local layout = table_text.layout(content)
  local tails = widths_of(tables.map(layout.lines, function(line) return tables.map(line, tail_of) end))
  local lines = { tables.map(layout.columns, function(column) return text.plain(column.title) end) }
  for _, line in ipairs(layout.lines) do
    lines[#lines + 1] = tables.update(tables.map(line, function(cell, at)
      return text.plain(cell.text) .. padded(tail_of(cell), layout.columns[at].format and tails[at] or 0)
    end), { rule = line.rule })
  end
  local widths = widths_of(lines)
  local groups = line_of_groups(layout.columns, widths)
  table.insert(lines, 2, tables.map(widths, function(width) return ("-"):rep(width) end))
  local out = { text.plain(layout.title), "", groups }
  for _, line in ipairs(lines) do
    if line.rule then out[#out + 1] = "" end
    out[#out + 1] = table.concat(tables.map(line, function(cell, at)
      return padded(cell, widths[at], layout.columns[at].format)
    end), "  "):gsub(" +$", "")
  end
  if layout.notes[1] then out[#out + 1] = "" end
  for _, note in ipairs(layout.notes) do
    local paragraph = (note.mark and "[" .. note.mark .. "] " or "") .. text.plain(note.text):gsub("^Bold:", "*:")
    local wrapped = {}
    for clause in paragraph:gsub("%); ", ");\n"):gmatch "[^\n]+" do
      tables.append(wrapped, text.wrap(clause, NOTE_WIDTH))
    end
    out[#out + 1] = table.concat(wrapped, "\n  ")
  end
  return table.concat(out, "\n") .. "\n"
end

---@param content Table
---@return string
function table_text.csv(content)
  local keys = {}
  for _, column in ipairs(content.columns) do
    tables.append(keys, { column.key, column.margin and column.key .. column.margin })
  end
  return csv.format(keys, content.rows)
end

---@param mark string?
---@return string # for Markdown and HTML
function table_text.raised(mark)
  return mark and "<sup>" .. mark .. "</sup>" or ""
end

---@param layout Layout
---@return string
function table_text.markdown(layout)
  local lines = {
    tables.map(layout.columns, function(column, at)
      local group = starts_group(layout.columns, at) and column.group .. ": " or ""
      return text.for_markdown(column.flat or group .. column.title)
    end),
    tables.map(layout.columns, function(column) return column.format and "---:" or ":---" end),
  }
  for _, line in ipairs(layout.lines) do
    lines[#lines + 1] = tables.map(line, function(cell)
      local words = text.for_markdown(cell.text .. (cell.margin and " ± " .. cell.margin or ""))
      return (cell.bold and "**%s**" or "%s"):format(words) .. table_text.raised(cell.mark)
    end)
  end
  local out = { "**" .. text.for_markdown(layout.title) .. "**", "" }
  for _, line in ipairs(lines) do out[#out + 1] = "| " .. table.concat(line, " | ") .. " |" end
  for _, note in ipairs(layout.notes) do
    tables.append(out, { "", table_text.raised(note.mark) .. text.for_markdown(note.text) })
  end
  return table.concat(out, "\n") .. "\n"
end

return table_text
