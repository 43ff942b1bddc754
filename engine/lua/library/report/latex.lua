-- A table as LaTeX floats that fit a paper at their natural size. Widths are in points.
local latex_text = require "report.latex_text"
local tables = require "tables"
local text = require "text"

local latex = {}

-- The narrowest column of the usual two-column styles, and the text of NeurIPS's and ICLR's.
local COLUMN, PAGE, PAGE_HEIGHT, GAP, NARROWEST_TEXT = 227, 395, 430, 7, 40

-- Computer Modern, which is wider than Times, and wider still at small sizes and in bold.
local ems = text.measurer({
  [28] = ",.:;!il'", [34] = " fj", [40] = "()[]Irst-", [45] = "cez", [50] = '0123456789ago/*$–',
  [56] = 'bdhknpquvxyJS"?_', [69] = "BEFLPZ", [84] = "#%+=±−<>", [92] = "mM", [103] = "W",
}, 78)
local EM = { [9] = 9.25, [8] = 8.5, [7] = 7.97 }
local BOLD = 1.16

local function measurer(size)
  return function(line) return ems(latex_text.widest(line)) * EM[size] end
end

local function widest(lines, measure)
  local width = 0
  for _, line in ipairs(lines) do width = math.max(width, measure(line)) end
  return width
end

-- Each column's width. Headers wrap down to their longest word, and cells of text to `most`.
local function widths_of(layout, size, most)
  local measure = measurer(size)
  return tables.map(layout.columns, function(column, at)
    local width = math.min(most, math.max(widest(text.wrap(column.title, 12), measure),
      column.group and (measure(column.group) + GAP) / column.span - GAP or 0))
    for _, line in ipairs(layout.lines) do
      local cell = line[at]
      local natural = measure(cell.text) * (cell.bold and BOLD or 1) + (cell.mark and measure(cell.mark) or 0)
      width = math.max(width, column.format and natural or math.min(most, natural))
    end
    return width
  end)
end

local function total(widths, chosen)
  local sum = -GAP
  for _, at in ipairs(chosen) do sum = sum + widths[at] + GAP end
  return sum
end

-- The largest type and the least wrapping that fit, in one column if that can be done without straining.
local function fit(layout, all, limit)
  local tries = {
    { 9, math.huge, math.min(limit, COLUMN) }, { 8, math.huge, math.min(limit, COLUMN) },
    { 9, math.huge, limit }, { 8, math.huge, limit }, { 8, 110, limit }, { 7, math.huge, limit },
  }
  for most = 150, NARROWEST_TEXT + 20, -10 do tries[#tries + 1] = { 7, most, limit } end
  for _, try in ipairs(tries) do
    local widths = widths_of(layout, try[1], try[2])
    if total(widths, all) <= try[3] then return try[1], widths end
  end
  return 8, widths_of(layout, 8, math.max(NARROWEST_TEXT, limit / 4))
end

-- Columns that still do not fit go on in a further float, which repeats those that name the rows.
local function blocks_of(layout, widths, limit)
  local names = {}
  for at, column in ipairs(layout.columns) do
    if not column.names_row or total(widths, names) + widths[at] > limit / 2 then break end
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

local function stacked(lines, anchor, alignment)
  lines = tables.map(lines, latex_text.of)
  if #lines < 2 then return lines[1] or "" end
  return ("\\begin{tabular}[%s]{@{}%s@{}}%s\\end{tabular}"):format(anchor, alignment, table.concat(lines, "\\\\"))
end

local function alignment_of(column)
  return column.format and "r" or "l"
end

local function header_of(layout, block, widths, measure)
  local groups, rules, first = {}, {}, 1
  for place, at in ipairs(block) do
    local group, following = layout.columns[at].group, layout.columns[block[place + 1]]
    if not (group and following and following.group == group) then
      local room = total(widths, table.move(block, first, place, 1, {}))
      groups[#groups + 1] = group
        and ("\\multicolumn{%d}{c%s}{%s}"):format(place - first + 1, following and "" or "@{}",
        stacked(text.wrap(group, room + 0.01, measure), "b", "c")) or ""
      rules[#rules + 1] = group and ("\\cmidrule(l%s){%d-%d}"):format(following and "r" or "", first, place)
      first = place + 1
    end
  end
  local titles = tables.map(block, function(at)
    return stacked(text.wrap(layout.columns[at].title, widths[at] + 0.01, measure), "b",
      alignment_of(layout.columns[at]))
  end)
  return (rules[1] and table.concat(groups, " & ") .. " \\\\\n" .. table.concat(rules) .. "\n" or "")
    .. table.concat(titles, " & ") .. " \\\\\n\\midrule"
end

-- The rows as LaTeX, in as many lists as they need pages.
local function pages_of(layout, block, widths, size)
  local pages, height = { {} }, 0
  for _, line in ipairs(layout.lines) do
    local deepest = 1
    local cells = tables.map(block, function(at)
      local cell = line[at]
      local lines = layout.columns[at].format and { cell.text }
        or text.wrap(cell.text, widths[at] + 0.01, measurer(size))
      deepest = math.max(deepest, #lines)
      return (cell.bold and "\\textbf{%s}" or "%s"):format(stacked(lines, "t", "l"))
        .. (cell.mark and "\\textsuperscript{" .. cell.mark .. "}" or "")
    end)
    height = height + deepest * (size + 2) + (line.rule and 5 or 0)
    if height > PAGE_HEIGHT and pages[#pages][1] then pages[#pages + 1], height = {}, deepest * (size + 2) end
    local rule = line.rule and pages[#pages][1] and "\\midrule\n" or ""
    table.insert(pages[#pages], rule .. table.concat(cells, " & ") .. " \\\\")
  end
  return pages
end

---@param layout Layout
---@param label string for \ref
---@param inches number? the most width that it may take
---@return string
function latex.table(layout, label, inches)
  local limit = inches and inches * 72 or PAGE
  local size, widths = fit(layout, tables.map(layout.columns, function(_, at) return at end), limit)
  local floats = {}
  for _, block in ipairs(blocks_of(layout, widths, limit)) do
    local alignment = table.concat(tables.map(block, function(at) return alignment_of(layout.columns[at]) end))
    for _, rows in ipairs(pages_of(layout, block, widths, size)) do
      floats[#floats + 1] = {
        ("\\begin{tabular}{@{}%s@{}}\n\\toprule"):format(alignment), header_of(layout, block, widths, measurer(size)),
        table.concat(rows, "\n"), "\\bottomrule\n\\end{tabular}",
        environment = total(widths, block) > math.max(COLUMN, inches and math.min(limit, 240) or 0) and "table*"
          or "table",
      }
    end
  end
  local notes = tables.map(layout.notes, function(note)
    return (note.mark and "\\textsuperscript{" .. note.mark .. "}" or "") .. latex_text.flowing(note.text)
  end)
  local title = latex_text.flowing(layout.title)
  local short = latex_text.bare(layout.title) == title and "" or "[{" .. latex_text.bare(layout.title) .. "}]"
  return "% Needs \\usepackage{booktabs}\n" .. latex_text.file(table.concat(tables.map(floats, function(float, at)
    return table.concat({
      ("\\begin{%s}[tp]\n\\centering"):format(float.environment),
      at == 1 and ("\\caption%s{%s}\\label{%s}"):format(short, title, label)
        or ("{\\small Table~\\ref{%s}, continued\\par}"):format(label),
      ("\\smallskip\\fontsize{%d}{%d}\\selectfont\\setlength{\\tabcolsep}{%gpt}"):format(size, size + 2, GAP / 2),
      table.concat(float, "\n") .. (at == #floats and notes[1]
        and "\n\\par\\smallskip{\\fontsize{7}{8.5}\\selectfont\\raggedright " .. table.concat(notes, "\n") .. "\\par}"
          or ""),
      ("\\end{%s}\n%s"):format(float.environment, at % 16 == 0 and "\\clearpage\n" or ""), -- LaTeX holds few floats
    }, "\n")
  end)))
end

return latex
