-- The Lua variables that a rule's function can reach. It is recorded once and replayed, so one that changes from call
-- to call, such as a counter, would stand still without a word.
local tables = require "tables"
local tensors = require "rule.tensors"

local variables = {}

local A_TENSOR = {}

local function note(found, seen, name, value)
  local kind = type(value)
  if tensors.is(value) then
    found[name] = A_TENSOR
  elseif kind ~= "table" and kind ~= "function" then
    found[name] = value ~= value and "NaN" or value
  elseif not seen[value] then
    seen[value] = true
    if kind == "table" then
      for _, key in ipairs(tables.keys(value)) do
        local plain = type(key) ~= "table" and type(key) ~= "function"
        local inner = name == "_ENV" and tostring(key) or ("%s[%s]"):format(name, plain and tables.show(key) or "?")
        note(found, seen, inner, rawget(value, key))
      end
    elseif debug.getinfo(value, "S").source:sub(1, 1) == "@" then -- a user's, and not the program's
      for index = 1, debug.getinfo(value, "u").nups do
        local upvalue, held = debug.getupvalue(value, index)
        local cell = debug.upvalueid(value, index)
        while found[upvalue] ~= nil and not seen[cell] do upvalue = upvalue .. " " end -- a namesake
        if not seen[cell] then
          seen[cell] = true
          note(found, seen, upvalue, held)
        end
      end
    end
  end
end

---@param code function|table a function, or a table of them
---@param s table? the settings that it was given
---@return table<string, any> values by name
function variables.of(code, s)
  local found, seen = {}, {}
  note(found, seen, "s", s)
  note(found, seen, "rule", code)
  return found
end

---@param before table<string, any>
---@param after table<string, any>
---@param may_fill boolean? whether a variable may get its first value, or a tensor
---@return string? name the first that has changed
function variables.changed(before, after, may_fill)
  local changed = {}
  for name in pairs(tables.merge(before, after)) do
    local filled = may_fill and (before[name] == nil or after[name] == A_TENSOR)
    if before[name] ~= after[name] and not filled then changed[#changed + 1] = name end
  end
  table.sort(changed)
  return changed[1] and (changed[1]:gsub(" +$", ""))
end

return variables
