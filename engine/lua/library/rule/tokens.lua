-- The tokens of Lua source that compiles: all of it that is not a comment or layout.

local function long_bracket_end(source, at)
  local level = source:match("^%[(=*)%[", at)
  return level and select(2, source:find("]" .. level .. "]", at, true))
end

local function quoted_end(source, at)
  local quote, last = source:sub(at, at), at + 1
  while source:sub(last, last) ~= quote do last = last + (source:sub(last, last) == "\\" and 2 or 1) end
  return last
end

local function number_end(source, at)
  local exponent = source:find("^0[xX]", at) and "^[pP][+-]" or "^[eE][+-]"
  while source:find("^[%w.]", at) do at = at + (source:find(exponent, at) and 2 or 1) end
  return at - 1
end

local OTHERS = { "^[%a_][%w_]*", "^%.%.%.?", "^[=~<>]=", "^<<", "^>>", "^//", "^::", "^." }

local function token_end(source, at)
  if source:find("^[\"']", at) then return quoted_end(source, at) end
  if source:find("^%.?%d", at) then return number_end(source, at) end
  local last = long_bracket_end(source, at)
  for _, pattern in ipairs(OTHERS) do last = last or select(2, source:find(pattern, at)) end
  return last
end

local SEPARATORS = { [","] = true, [";"] = true }

---@param source string
---@return string[]
return function(source)
  local tokens, at = {}, source:find "%S"
  while at do
    local last
    if source:find("^%-%-", at) then
      last = long_bracket_end(source, at + 2) or source:find("[\r\n]", at) or #source
    else
      last = token_end(source, at)
      -- What formatters change: the kind of quotes, and a comma at a table's end.
      local token = source:sub(at, last):gsub([[^'([^"\]*)'$]], '"%1"')
      if token == "}" and SEPARATORS[tokens[#tokens]] then tokens[#tokens] = nil end
      tokens[#tokens + 1] = token
    end
    at = source:find("%S", last + 1)
  end
  return tokens
end
