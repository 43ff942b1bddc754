-- A table as LaTeX floats that fit a paper at their natural size. Widths are in points.
local latex_text = require "plots.text.latex_text"
local tables = require "tables"
local text = require "text"

local latex = {}

-- The narrowest column of the usual two-column styles, and the text of NeurIPS's and ICLR's.
local COLUMN, PAGE, PAGE_HEIGHT = 227, 395, 430
local GAP, MARGIN_SIZE, HEADER_CHARACTERS = 8, 7, 12

-- Computer Modern, which is wider than Times, and wider still at small sizes and in bold.
local ems = text.measurer({
  [28] = ",.:;!il'", [34] = " fj", [40] = "()[]Irst-", [45] = "cez", [50] = "0123456789ago/*$–",
  [56] = 'bdhknpquvxyJS"?_', [69] = "BEFLPZ", [84] = "#%+=±−<>", [92] = "mM", [103] = "W",
}, 78)
local EM, BOLD = { [9] = 9.25, [8] = 8.5, [7] = 7.97 }, 1.16

local function measurer(size)
  return function(line) return ems(latex_text.widest(line)) * EM[size] end
end

-- The room for the intervals of a column, which stand in small type after its numbers.
local function margin_width(layout, at)
  local width = 0
  for _, line in ipairs(layout.lines) do
    width = math.max(width, line[at].margin and 1 + measurer(MARGIN_SIZE)("±" .. line[at].margin) or 0)
  end
  return math.ceil(width)
end

-- Each column's width. Headers wrap, and so do cells of text beyond `most`.
local function widths_of(layout, size, most)
  local measure = measurer(size)
  return tables.map(layout.columns, function(column, at)
    local header = column.span == 1 and column.group and column.group ~= (layout.columns[at - 1] or {}).group
      and measure(column.group) or 0
    for _, line in ipairs(text.wrap(column.title, HEADER_CHARACTERS)) do header = math.max(header, measure(line)) end
    local body, marks = 0, 0
    for _, line in ipairs(layout.lines) do
      local cell = line[at]
      body = math.max(body, measure(cell.text) * (cell.bold and BOLD or 1))
      marks = math.max(marks, cell.mark and measure(cell.mark) or 0)
    end
    body = column.format and body + margin_width(layout, at) or math.min(most, body)
    return math.max(math.min(most, header), body + marks)
  end)
end

local function total(widths, chosen)
  local sum = -GAP
  for _, at in ipairs(chosen or tables.keys(widths)) do sum = sum + widths[at] + GAP end
  return sum
end

-- The largest type and the least wrapping that fit, in one column if that can be done without straining.
local function fit(layout, limit)
  local column, unwrapped = math.min(limit, COLUMN), math.huge
  local tries = {
    { 9, unwrapped, column }, { 8, unwrapped, column }, { 9, unwrapped, limit }, { 8, unwrapped, limit },
    { 8, 110, limit }, { 7, unwrapped, limit },
  }
  for most = 150, 60, -10 do tries[#tries + 1] = { 7, most, limit } end
  for _, try in ipairs(tries) do
    local size, most, room = table.unpack(try)
    local widths = widths_of(layout, size, most)
    if total(widths) <= room then return size, widths end
  end
  return 7, widths_of(layout, 7, math.max(40, limit / 5))
end

-- Columns that still do not fit go on in a further float, which repeats those that name the rows.
local function blocks_of(layout, widths, limit)
  local names = {}
  for at, column in ipairs(layout.columns) do
    if not column.names_row or total(widths, names) + widths[at] > 0.75 * limit then break end
    names[at] = at
  end
  local blocks = { tables.merge(names) }
  for at = #names + 1, #widths do
    if #blocks[#blocks] > #names and total(widths, blocks[#blocks]) + GAP + widths[at] > limit then
      blocks[#blocks + 1] = tables.merge(names)
    end
    table.insert(blocks[#blocks], at)
  end
  return blocks
end

-- Text in a cell of this width, and its count of lines.
local function stacked(label, width, size, anchor, alignment)
  local lines = tables.map(text.wrap(label, width + 0.01, measurer(size)), latex_text.of)
  if #lines < 2 then return lines[1] or "", 1 end
  return ("\\begin{tabular}[%s]{@{}%s@{}}%s\\end{tabular}"):format(anchor, alignment, table.concat(lines, "\\\\")),
    #lines
end

local function raised(mark)
  return mark and "\\textsuperscript{" .. mark .. "}" or ""
end

-- The line of headings over groups of columns, if there are any.
local function groups_of(layout, block, widths, size)
  local cells, rules, first = {}, {}, 1
  for place, at in ipairs(block) do
    local group, following = layout.columns[at].group, layout.columns[block[place + 1]]
    if not group then
      cells[#cells + 1], first = "", place + 1
    elseif not following or following.group ~= group then
      local heading = stacked(group, total(widths, { table.unpack(block, first, place) }), size, "b", "c")
      cells[#cells + 1] = ("\\multicolumn{%d}{c%s}{%s}"):format(place - first + 1, following and "" or "@{}", heading)
      rules[#rules + 1], first = ("\\cmidrule(l%s){%d-%d}"):format(following and "r" or "", first, place), place + 1
    end
  end
  return rules[1] and table.concat(cells, " & ") .. " \\\\\n" .. table.concat(rules) .. "\n" or ""
end

local function header_of(layout, block, widths, size)
  local titles = tables.map(block, function(at)
    local column = layout.columns[at]
    local title = stacked(column.title, widths[at], size, "b", column.format and "c" or "l")
    if margin_width(layout, at) == 0 then return title end
    return ("\\multicolumn{1}{c%s}{%s}"):format(at == block[#block] and "@{}" or "", title)
  end)
  local alignments = tables.map(block, function(at) return layout.columns[at].format and "r" or "l" end)
  return ("\\begin{tabular}{@{}%s@{}}\n\\toprule\n%s%s \\\\\n\\midrule\n"):format(table.concat(alignments),
    groups_of(layout, block, widths, size), table.concat(titles, " & "))
end

-- All numbers of a column end at one place, whatever follows them.
local function number_of(cell, margins)
  local number = (cell.bold and "\\textbf{%s}" or "%s"):format(latex_text.of(cell.text))
  if margins == 0 or cell.text == "" then return number .. raised(cell.mark) end
  return ("%s\\dbpcsmall{%d}{%s%s}"):format(number, margins, cell.margin and "$\\pm$" .. cell.margin or "",
    raised(cell.mark))
end

-- The rows as LaTeX, in as many lists as they need pages.
local function pages_of(layout, block, widths, size)
  local pages, height = { {} }, 0
  local margins = tables.map(layout.columns, function(_, at) return margin_width(layout, at) end)
  for _, line in ipairs(layout.lines) do
    local deepest = 1
    local cells = tables.map(block, function(at)
      if layout.columns[at].format then return number_of(line[at], margins[at]) end
      local room = widths[at] - measurer(size)(line[at].mark or "")
      local words, lines = stacked(line[at].text, room, size, "t", "l")
      deepest = math.max(deepest, lines)
      return words .. raised(line[at].mark)
    end)
    local own = deepest * (size + 2) + (line.rule and 5 or 0)
    if height + own > PAGE_HEIGHT and pages[#pages][1] then pages[#pages + 1], height = {}, 0 end
    local rule = line.rule and pages[#pages][1] and "\\midrule\n" or ""
    height = height + own
    table.insert(pages[#pages], rule .. table.concat(cells, " & ") .. " \\\\\n")
  end
  return pages
end

local function caption_of(layout, label)
  local title, bare = latex_text.flowing(layout.title), latex_text.bare(layout.title)
  return ("\\caption%s{%s}\\label{%s}"):format(bare == title and "" or "[{" .. bare .. "}]", title, label)
end

local function notes_of(layout, width)
  local notes = tables.map(layout.notes, function(note) return raised(note.mark) .. latex_text.flowing(note.text) end)
  return notes[1] and ("\\par\\smallskip\\parbox{%.0fpt}{\\fontsize{7}{8.5}\\selectfont\\raggedright\n%s}\n"):format(
    width, table.concat(notes, "\n")) or ""
end

local PREFACE = [[
% Needs \usepackage{booktabs}
\providecommand{\dbpcsmall}[2]{\makebox[#1pt][l]{\kern1pt\fontsize{7}{8}\selectfont#2}}%
]]

local FLOAT = [[
\begin{%s}[tp]
\centering
%s
\smallskip\fontsize{%d}{%d}\selectfont\setlength{\tabcolsep}{%gpt}
%s\bottomrule
\end{tabular}
%s\end{%s}
]]

---@param layout Layout
---@param label string for \ref
---@param inches number? the most width that it may take
---@return string
function latex.table(layout, label, inches)
  local limit, parts = inches and inches * 72 or PAGE, {}
  local size, widths = fit(layout, limit)
  for _, block in ipairs(blocks_of(layout, widths, limit)) do
    for _, rows in ipairs(pages_of(layout, block, widths, size)) do
      parts[#parts + 1] = {
        width = total(widths, block), body = header_of(layout, block, widths, size) .. table.concat(rows),
      }
    end
  end
  local floats = tables.map(parts, function(part, at)
    local environment = part.width > COLUMN and limit > COLUMN + 15 and "table*" or "table"
    local heading = at == 1 and caption_of(layout, label) or ("{\\small Table~\\ref{%s}, continued\\par}"):format(label)
    local notes = at == #parts and notes_of(layout, math.max(part.width, math.min(limit, 200))) or ""
    return FLOAT:format(environment, heading, size, size + 2, GAP / 2, part.body, notes, environment)
      .. (at % 8 == 0 and "\\clearpage\n" or "") -- LaTeX can hold only so many floats
  end)
  return PREFACE .. latex_text.file(table.concat(floats))
end

return latex
