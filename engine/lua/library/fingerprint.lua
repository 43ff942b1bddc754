-- A digest of a script's function: its lines, and every value that it can reach. Moving it changes nothing.
local digest = require("native.files").digest
local sandbox = require "sandbox"
local tables = require "tables"

-- In sorted order, because a function may have two names, as math.atan has, and every process must pick the same.
local standard_names = {}
for _, library in ipairs { math, string, table } do
  for name, value in tables.sorted(library) do standard_names[value] = name end
end

local function lines_of(text, first, last)
  local lines, number = {}, 0
  for line in (text .. "\n"):gmatch "([^\n]*)\n" do
    number = number + 1
    if number >= first and number <= last then lines[#lines + 1] = line:match "^%s*(.-)%s*$" end
  end
  return table.concat(lines, "\n")
end

local describe

local function describe_function(body, seen)
  local place = debug.getinfo(body, "Su")
  local text = sandbox.texts[place.source]
  if not text then return "built in " .. (standard_names[body] or "") end
  local code = lines_of(text, place.linedefined, place.lastlinedefined)
  local words = { code, place.nparams }
  for index = 1, place.nups do
    local name, value = debug.getupvalue(body, index)
    if name == "_ENV" then
      local globals = {}
      for word in code:gmatch "[%a_][%w_]*" do globals[word] = rawget(value, word) end
      value = globals
    end
    words[#words + 1] = name .. "=" .. describe(value, seen)
  end
  return table.concat(words, "\n")
end

function describe(value, seen)
  local kind = type(value)
  if kind == "userdata" or kind == "thread" then return kind end
  if kind ~= "table" and kind ~= "function" then return ("%q"):format(value) end
  if seen[value] then return "again" end
  seen[value] = true
  if kind == "function" then return describe_function(value, seen) end
  local words = tables.map(tables.keys(value), function(key)
    return describe(key, seen) .. "=" .. describe(value[key], seen)
  end)
  return "{" .. table.concat(words, ",") .. "}"
end

---@param value any
---@return string
return function(value)
  return digest(describe(value, {}))
end
