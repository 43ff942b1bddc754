-- Wording, and the quoting that keeps a user's text as text in other languages.
local text = {}

local LONGEST_LABEL = 300

---Whether every table and figure can show it.
---@return boolean
function text.is_label(value)
  return type(value) == "string" and value:find "%S" ~= nil and #value <= LONGEST_LABEL
    and utf8.len(value) ~= nil and not value:find "%c"
end

text.LABEL_RULE = ("one line of UTF-8 text, of at most %d bytes"):format(LONGEST_LABEL)

---@param number number
---@return string # 60000 as "60,000"
function text.grouped(number)
  return (("%.0f"):format(number):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

---@param count integer
---@param noun string
---@return string # "1 run", "2 runs"
function text.count(count, noun)
  return ("%s %s%s"):format(text.grouped(count), noun, count == 1 and "" or "s")
end

---@param place integer
---@return string # "a" for 1, and "aa" after "z"
function text.letter(place)
  return string.char(("a"):byte() + (place - 1) % 26):rep((place + 25) // 26)
end

---@param seconds number
---@return string
function text.duration(seconds)
  if seconds < 90 then return text.count(math.ceil(seconds), "second") end
  if seconds < 90 * 60 then return text.count(math.ceil(seconds / 60), "minute") end
  return ("%.1f hours"):format(seconds / 3600)
end

---The first few names, and how many more there are.
---@param names string[]
---@param most integer
---@param between string?
---@return string
function text.some(names, most, between)
  local shown = table.concat(names, between or ", ", 1, math.min(#names, most))
  return #names > most and ("%s and %s more"):format(shown, text.grouped(#names - most)) or shown
end

---@param line string
---@return integer # characters
function text.width(line)
  return utf8.len(line) or #line
end

-- Two characters for private use stand around a subscript, so no ordinary text is taken for markup.
local SUBSCRIPT = "\u{F8F0}(.-)\u{F8F1}"

---@param letters string
---@return string # to join to a label
function text.subscript(letters)
  return "\u{F8F0}" .. tostring(letters):gsub(" ", "\u{A0}") .. "\u{F8F1}"
end

---A label in a language of markup.
---@param label string
---@param escape fun(plain: string): string
---@param before string what starts a subscript there
---@param after string
---@return string
function text.render(label, escape, before, after)
  local pieces, rest = {}, 1
  for first, letters, next_piece in label:gmatch("()" .. SUBSCRIPT .. "()") do
    pieces[#pieces + 1] = escape(text.plain(label:sub(rest, first - 1))) .. before .. escape(text.plain(letters))
      .. after
    rest = next_piece
  end
  return table.concat(pieces) .. escape(text.plain(label:sub(rest)))
end

---@param label string
---@return string # with _ before a subscript
function text.plain(label)
  return (label:gsub("\u{F8F0}", "_"):gsub("\u{F8F1}", ""))
end

---Any bytes as one line of UTF-8.
---@param value string
---@return string
function text.printable(value)
  return ((utf8.len(value) and value or value:gsub("[\128-\255]", "?")):gsub("%c", " "))
end

---A function that gives a label's width in ems.
---@param widths table<integer, string> the ASCII characters of each width, in hundredths of an em
---@param usual integer the width of other letters
---@return fun(label: string): number
function text.measurer(widths, usual)
  local width_of = { [0xF8F0] = 0, [0xF8F1] = 0 }
  for width, characters in pairs(widths) do
    for _, code in utf8.codes(characters) do width_of[code] = width end
  end
  return function(label)
    local total = 0
    for _, code in utf8.codes(label) do total = total + (width_of[code] or code < 0x2200 and usual or 100) end
    return total / 100
  end
end

-- The pieces between which a line may break: words, or else the parts of a path or a list, or else characters.
local function pieces_of(word, width, measure)
  local pieces = {}
  for part in word:gmatch(measure(word) <= width and ".+" or "[^/,=_-]*[/,=_-]*") do
    for piece in part:gmatch(measure(part) <= width and ".+" or utf8.charpattern) do pieces[#pieces + 1] = piece end
  end
  return pieces
end

---Lines that together have all of the paragraph.
---@param paragraph string
---@param width number
---@param measure (fun(line: string): number)? in characters, if not given
---@return string[]
function text.wrap(paragraph, width, measure)
  local lines = {}
  measure = measure or text.width
  for word in paragraph:gmatch "%S+" do
    for at, piece in ipairs(pieces_of(word, width, measure)) do
      local longer = lines[1] and lines[#lines] .. (at == 1 and " " or "") .. piece
      if longer and measure(longer) <= width then lines[#lines] = longer else lines[#lines + 1] = piece end
    end
  end
  return lines
end

---A line of progress, on standard error.
---@param format string
function text.say(format, ...)
  io.stderr:write(format:format(...) .. "\n")
end

---@param word string
---@return string
function text.for_shell(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---Inside double quotes gnuplot would run backquotes, and single quotes cannot hold every text.
---@param value string
---@return string
function text.for_gnuplot(value)
  local escapes = { ["\\"] = "\\134", ['"'] = '\\"', ["`"] = "\\140", ["@"] = "\\100", ["\n"] = "\\n", ["\r"] = "\\r" }
  return '"' .. value:gsub('[\\"`@\r\n]', escapes) .. '"'
end

---@param label string
---@return string
function text.for_markdown(label)
  return text.render(label, function(plain) return (plain:gsub("[\\`*_%[%]<>|&~$]", "\\%0")) end, "<sub>", "</sub>")
end

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

---@param label string
---@return string
function text.for_html(label)
  return text.render(label, function(plain) return (plain:gsub('[&<>"]', ENTITIES)) end, "<sub>", "</sub>")
end

return text
