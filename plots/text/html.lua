-- index.html: a whole report on one page that needs no other file.
local embedded = require "native.embedded"
local formats = require "native.formats"
local notes = require "plots.text.notes"
local paths = require "store.paths"
local table_text = require "plots.text.table_text"
local tables = require "tables"
local text = require "text"

local escape = text.for_html

local function class_of(column)
  return column.format and ' class="number"' or ""
end

local function header_of(columns)
  local groups, grouped = {}, false
  for at, column in ipairs(columns) do
    grouped = grouped or column.group
    if not column.group then
      groups[#groups + 1] = "<td></td>"
    elseif column.group ~= (columns[at - 1] or {}).group then
      groups[#groups + 1] = ('<th class="group" colspan="%d">%s</th>'):format(column.span, escape(column.group))
    end
  end
  local titles = tables.map(columns, function(column)
    return ("<th%s>%s</th>"):format(class_of(column), escape(column.title))
  end)
  return (grouped and "<tr>" .. table.concat(groups) .. "</tr>\n" or "") .. "<tr>" .. table.concat(titles) .. "</tr>"
end

local TABLE = [[
<section id="%s">
<h2>%s</h2>
<div class="scroll"><table>
<thead>%s</thead>
<tbody>
%s</tbody>
</table></div>
<p class="notes">%s <code>%s.tex</code></p>
</section>]]

local FIGURE = [[
<figure id="%s" style="width:%.0fpx">
<img alt="%s" src="data:image/png;base64,%s">
<figcaption class="notes">%s <code>%s.pdf</code></figcaption>
</figure>]]

local PIXELS_AN_INCH = 150

local function cell_of(cell, column, longest_margin)
  local value = (cell.bold and "<strong>%s</strong>" or "%s"):format(escape(cell.text))
  local tail = (cell.margin and " ± " .. cell.margin or "") .. table_text.raised(cell.mark)
  if longest_margin then
    tail = ('<span class="margin" style="min-width:%dch">%s</span>'):format(longest_margin + 2, tail)
  end
  return ("<td%s>%s%s</td>"):format(class_of(column), value, tail)
end

local function table_of(name, layout)
  local longest = {}
  for _, line in ipairs(layout.lines) do
    for at, cell in ipairs(line) do
      longest[at] = cell.margin and math.max(longest[at] or 0, #cell.margin) or longest[at]
    end
  end
  local rows = tables.map(layout.lines, function(line)
    local cells = tables.map(line, function(cell, at) return cell_of(cell, layout.columns[at], longest[at]) end)
    return ("<tr%s>%s</tr>\n"):format(line.rule and ' class="section"' or "", table.concat(cells))
  end)
  local remarks = tables.map(layout.notes, function(note) return table_text.raised(note.mark) .. escape(note.text) end)
  return TABLE:format(name, escape(layout.title), header_of(layout.columns), table.concat(rows),
    table.concat(remarks, " "), name)
end

local function figure_of(name, figure, png)
  local caption = text.printable(table.concat(figure.notes, " "))
  local description = text.plain((figure.title or name) .. ". " .. caption)
  return FIGURE:format(name, figure.width * PIXELS_AN_INCH, escape(description), formats.to_base64(png),
    figure.has_notes and "" or escape(caption), name)
end

-- From the folder that holds both the study and its results, so that the page is the same wherever it was typed.
local function command_of(study)
  local project = paths.common_folder { study.path, study.results .. "/.." }
  local function from_project(path) return (project == "/" and "/" or "") .. paths.as_written(project, path) end
  local words, results = { "dbpc", "run", from_project(study.path) }, from_project(study.results)
  for key, value in tables.sorted(study.typed) do words[#words + 1] = key .. "=" .. tables.show(value) end
  tables.append(words, results ~= "results" and { "--results", results } or {})
  return table.concat(tables.map(words, function(word)
    return word:find "^[%w_./=-]+$" and word or text.for_shell(word)
  end), " ")
end

---@param page Page
---@return string
return function(page)
  local study = page.study
  local title = text.printable(study.declaration.title or study.name)
  local parts = tables.map(page.parts, function(part)
    if part.layout then return table_of(part.name, part.layout) end
    local png = page.files[part.name .. ".png"]
    return png and figure_of(part.name, part.figure, png)
  end)
  local remarks = tables.map(tables.append(notes.on(study, page.arms), page.remarks), function(note)
    return "<p>" .. escape(text.printable(note)) .. "</p>\n"
  end)
  return (embedded["plots/index.html"]:gsub("{{(%l+)}}", {
    name = escape(text.plain(title)), title = escape(title), command = escape(text.printable(command_of(study))),
    notes = table.concat(remarks), parts = table.concat(parts, "\n"),
  }))
end
