-- Names the characters that papers, mail and word processors put in place of plain ones.
local unicode_hints = {}

---What each is, and what to type.
---@type table<integer, string[]>
local lookalikes = {}
for _, kind in ipairs {
  { "a curly quote", 'a straight quote (")', 0xAB, 0xB4, 0xBB, 0x2018, 0x2019, 0x201A, 0x201C, 0x201D, 0x201E, 0x2033 },
  { "a typographic dash or minus", "- (or -- for a comment)", 0x2010, 0x2011, 0x2012, 0x2013, 0x2014, 0x2212 },
  { "a typographic space", "a plain space", 0xA0, 0x2002, 0x2003, 0x2007, 0x2009, 0x200A, 0x202F, 0x3000 },
  { "an invisible character", "the line again", 0xAD, 0x200B, 0x200C, 0x200D, 0x200E, 0x200F, 0x2060, 0xFEFF },
  { "a typographic times sign", "*", 0xB7, 0xD7, 0x2217 },
  { "a typographic ellipsis", "three dots", 0x2026 },
  { "a ligature", "its letters", 0xFB00, 0xFB01, 0xFB02, 0xFB03, 0xFB04 },
} do
  for at = 3, #kind do lookalikes[kind[at]] = kind end
end

---Names the first such character in `typed`.
---@param typed any
---@return string?
function unicode_hints.lookalike(typed)
  if type(typed) ~= "string" or not utf8.len(typed) then return nil end
  for _, code in utf8.codes(typed) do
    local kind = lookalikes[code]
    if kind then return ("'%s' (U+%04X) is %s; type %s"):format(utf8.char(code), code, kind[1], kind[2]) end
  end
end

---Lua's message for a syntax error shows one byte of such a character, or none. This one names it.
---@param source string
---@param message string
---@return string
function unicode_hints.explain(source, message)
  local place, byte = message:match "^(.-:%d+): .* near '<\\(%d+)>'$"
  if not byte or tonumber(byte) < 0x80 then
    local digits = message:match "malformed number near '(.*)'$"
    local found = unicode_hints.lookalike(digits and source:match(digits:gsub("%p", "%%%0") .. "[\x80-\xFF]+")
      or message:match "unfinished string near (.*)")
    return found and message .. "; " .. found or message
  end
  -- Comments and strings may hold anything, so the culprit ends the shortest start of the text that fails so.
  local low, high = 1, #source
  while low < high do
    local middle = (low + high) // 2
    local _, stop = load(source:sub(1, middle), "=", "t")
    if stop and stop:find "'<\\%d+>'$" then high = middle else low = middle + 1 end
  end
  local character = source:match(".[\x80-\xBF]*", low)
  if not utf8.len(character) then return place .. ": this line is not UTF-8; curly quotes are a common cause" end
  return place .. ": " .. (unicode_hints.lookalike(character)
    or ("'%s' (U+%04X) can stand only in a string or a comment"):format(character, utf8.codepoint(character)))
end

return unicode_hints
