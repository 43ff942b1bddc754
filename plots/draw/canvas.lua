-- One figure as a gnuplot script: its title, its notes, and whatever is placed between them.
-- Places and sizes are in inches, from the top left corner. Type is in points.
local embedded = require "native.embedded"
local processes = require "native.processes"
local tables = require "tables"
local text = require "text"

---@class Box
---@field left number
---@field top number
---@field width number
---@field height number

---@class Canvas
---@field item Item
---@field width number
---@field height number? as wished, until `finish`
---@field top number where the content starts
---@field foot number the height kept below the content
---@field size number of labels
---@field small number of ticks, legends and notes
---@field title string?
---@field notes string[]
---@field has_notes boolean in the picture itself
---@field colours table<integer, string>? of line styles, in place of those of plots/style.gp
---@field mark string? what stays in the picture when they are not
local Canvas = {}
Canvas.__index = Canvas

Canvas.COLUMN, Canvas.PAGE, Canvas.EDGE = 3.25, 5.5, 0.03

local FONT, GREY, MOST_FOR_NOTES = "DejaVu Sans", "#555555", 0.3

-- Of DejaVu Sans. Most other fonts are narrower.
local ems = text.measurer({
  [28] = "'ijl", [32] = " \u{A0},.IJ", [36] = "-/:;\\f|", [41] = "!()[]rt", [52] = '"*_`sz', [56] = "?Lc",
  [62] = "FPTYaekovxy", [64] = "$0123456789EKSbdghnpqu{}", [70] = "ABCRVXZ", [79] = "DGHNU&OQ",
  [85] = "w#+<=>M^~−±", [99] = "%m@W",
}, 68)

-- gnuplot would black out much of the figure with a character that no font here has.
local stand_ins = setmetatable({}, { __index = function(known, character)
  local code = utf8.codepoint(character)
  local is_greek = code >= 0x391 and code <= 0x3C9 and code ~= 0x3A2
  local is_common = code < 0x180 or is_greek or code >> 1 == 0xF8F0 >> 1 -- the marks around a subscript
  local asked, _, fonts = true, nil, "any"
  if not is_common then
    asked, _, fonts = pcall(processes.execute, { "fc-list", (":charset=%x"):format(code), "family" })
  end
  known[character] = asked and fonts == "" and ("(U+%04X)"):format(code) or character
  return known[character]
end })

local function drawable(label)
  return (text.printable(label):gsub("[\xC2-\xF4][\x80-\xBF]+", stand_ins))
end

---@param size number
---@return fun(label: string): number
function Canvas.measurer(size)
  return function(label) return ems(drawable(label)) * size / 72 end
end

---@param labels string[]
---@param size number
---@return number
function Canvas.widest(labels, size)
  local widest, measure = 0, Canvas.measurer(size)
  for _, label in ipairs(labels) do widest = math.max(widest, measure(label)) end
  return widest
end

---@param size number
---@return number # the height of a line
function Canvas.line(size)
  return size * 1.25 / 72
end

---@param label string?
---@param width number
---@param size number
---@return string[]
function Canvas.wrap(label, width, size)
  return text.wrap(drawable(label or ""), width, Canvas.measurer(size))
end

---@param item Item
---@param panels integer
---@return number # the width of a figure that does not say
function Canvas.width_for(item, panels)
  return panels > 1 and item.panel_columns ~= 1 and Canvas.PAGE or Canvas.COLUMN
end

---@param item Item
---@param about { width: number, title: string?, notes: string[], mark: string? } the width is a default
---@return Canvas
function Canvas.new(item, about)
  local size = item.font_size or 8
  local self = setmetatable({
    item = item, width = item.width or about.width, height = item.height, size = size,
    small = math.max(size - 1, math.min(size, 7)),
    title = about.title, notes = about.notes, words = {}, data = {}, panels = {}, overlay = {},
  }, Canvas)
  local room = self.width - 2 * Canvas.EDGE
  local heading = Canvas.wrap(about.title, room, size + 1)
  self:paragraph(heading, self.width / 2, Canvas.EDGE, { size = size + 1 })
  self.top = Canvas.EDGE + #heading * Canvas.line(size + 1) + (heading[1] and 0.03 or 0)
  self.note_lines = Canvas.wrap(table.concat(about.notes, " "), room, self.small)
  local needed = #self.note_lines * Canvas.line(self.small)
  self.has_notes = item.notes ~= false and needed <= MOST_FOR_NOTES * (item.height or math.huge)
  if not self.has_notes then self.note_lines, self.mark = {}, about.mark end
  self.foot = Canvas.EDGE + (self.note_lines[1] and needed + 0.04 or 0)
  return self
end

-- The first two would pass into an SVG as markup, and the third become a character. An invisible one breaks them up.
local function defused(label)
  return (label:gsub("&#", "&\u{2060}#"):gsub("]]>", "]]\u{2060}>"))
end

local function enhanced(plain)
  return (plain:gsub("\\U%+", "\\\u{2060}U+"):gsub("[\\^_@&~{}]", "\\%0"))
end

---@class Setting
---@field size number?
---@field align "left"|"center"|"right"?
---@field turn number? in degrees
---@field colour string?

---One line of text, with its middle at the height `y`.
---@param label string
---@param x number
---@param y number
---@param setting Setting
function Canvas:text(label, x, y, setting)
  if label == "" then return end
  label = defused(drawable(label))
  local is_plain = text.plain(label) == label
  self.words[#self.words + 1] = is_plain and label or text.render(label, enhanced, "_{", "}")
  local turn = setting.turn and " rotate by " .. setting.turn or ""
  local colour = setting.colour and " textcolor rgb '" .. setting.colour .. "'" or ""
  self:add(("set label Text[%d] at screen X(%.3f), Y(%.3f) %s front font Font.',%g'%s%s%s"):format(#self.words, x, y,
    setting.align or "center", setting.size or self.size, turn, colour, is_plain and " noenhanced" or ""))
end

---Lines one below the other, or, if they are turned upright, from left to right.
---@param lines string[]
---@param x number
---@param y number
---@param setting Setting
function Canvas:paragraph(lines, x, y, setting)
  for at, line in ipairs(lines) do
    local offset = (at - 0.5) * Canvas.line(setting.size or self.size)
    if setting.turn then self:text(line, x + offset, y, setting) else self:text(line, x, y + offset, setting) end
  end
end

---A command for what lies over the panels.
---@param command string
function Canvas:add(command)
  self.overlay[#self.overlay + 1] = command
end

---@param from number[]
---@param to number[]
---@param style string
function Canvas:stroke(from, to, style)
  self:add(("set arrow from screen X(%.3f), Y(%.3f) to screen X(%.3f), Y(%.3f) nohead front %s"):format(
    from[1], from[2], to[1], to[2], style))
end

---Fades what lies under the box.
---@param box Box
function Canvas:veil(box)
  self:add(("set object rectangle from screen X(%.3f), Y(%.3f) to screen X(%.3f), Y(%.3f) front noclip "
    .. "fillcolor rgb 'white' fillstyle transparent solid 0.85 noborder"):format(
    box.left - 0.02, box.top, box.left + box.width + 0.02, box.top + box.height))
end

---@param rows number[][] an empty row lifts the pen
---@return string # the name by which a plot reads them
function Canvas:block(rows)
  local name = "$Data" .. #self.data + 1
  local lines = tables.map(rows, function(row)
    local cells = {}
    for at, value in ipairs(row) do cells[at] = math.type(value) == "integer" and value or ("%.10g"):format(value) end
    return table.concat(cells, " ")
  end)
  self.data[#self.data + 1] = ("%s << END\n%s\nEND"):format(name, table.concat(lines, "\n"))
  return name
end

---@param box Box
---@param commands string[] that set it up
---@param plots string[]
function Canvas:panel(box, commands, plots)
  self.panels[#self.panels + 1] = ("set lmargin at screen X(%.3f); set rmargin at screen X(%.3f)\n"
    .. "set bmargin at screen Y(%.3f); set tmargin at screen Y(%.3f)\n")
    :format(box.left, box.left + box.width, box.top + box.height, box.top)
    .. table.concat(commands, "\n") .. "\nplot " .. table.concat(plots[1] and plots or { "NaN" }, ", \\\n     ")
end

---The height that the mark needs below a last line whose middle part is `taken` wide.
---@param taken number?
---@return number
function Canvas:room_for_mark(taken)
  local fits = not self.mark
    or (taken or self.width) / 2 + Canvas.measurer(self.small)(self.mark) + 0.3 < self.width / 2
  return fits and 0 or Canvas.line(self.small)
end

---Sets the notes below `bottom`, and with them the height.
---@param bottom number
function Canvas:finish(bottom)
  self.outgrown = self.height and bottom + self.foot > self.height + 0.005
  self.height = self.height and not self.outgrown and self.height or math.ceil((bottom + self.foot) * 72) / 72
  local last, setting = self.height - Canvas.EDGE, { size = self.small, align = "left", colour = GREY }
  self:paragraph(self.note_lines, Canvas.EDGE, last - #self.note_lines * Canvas.line(self.small), setting)
  self:paragraph({ self.mark }, Canvas.EDGE, last - Canvas.line(self.small), setting)
end

---@param name string of its files
---@return string
function Canvas:script(name)
  local lines = {
    "# To change this figure, edit a copy of this file and run gnuplot on it.", "reset session",
    ("Name = '%s'; Width = %.4f; Height = %.4f; Font = '%s'"):format(name, self.width, self.height,
      self.item.font or FONT),
    ("array Text[%d]"):format(math.max(1, #self.words)),
  }
  for at, label in ipairs(self.words) do lines[#lines + 1] = ("Text[%d] = %s"):format(at, text.for_gnuplot(label)) end
  local styles = { "do for [i = 1:30] { eval styles(i, colour(i)) }" }
  for style, colour in tables.sorted(self.colours or {}) do
    styles[#styles + 1] = ("eval styles(%d, '%s')"):format(style, colour)
  end
  return table.concat(tables.append(lines, {
    "", embedded["plots/style.gp"], table.concat(self.data, "\n"), "",
    "do for [format in Formats] {", "eval terminal(format)", table.concat(styles, "\n"),
    "set output Name.'.'.format", "set multiplot",
    table.concat(self.panels, "\n\n", 1, #self.panels - 1), "", table.concat(self.overlay, "\n"),
    self.panels[#self.panels],
    "unset label; unset arrow; unset object; unset multiplot; unset output", "}", "",
  }), "\n")
end

return Canvas
