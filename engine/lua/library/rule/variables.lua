-- The Lua variables that a rule's function can reach. It is recorded once and replayed, so one that changes from call
-- to call, such as a counter, would stand still without a word.
local check = require "check"
local tables = require "tables"
local tensors = require "rule.tensors"

local variables = {}

local function note(found, seen, name, value)
  local kind = type(value)
  if tensors.is(value) then
    found[name] = "a tensor"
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
---@return string? name
function variables.changed(before, after)
  for name in tables.sorted(tables.merge(before, after)) do
    if before[name] ~= after[name] then return (name:gsub(" +$", "")) end
  end
end

---@param before table<string, any>
---@param after table<string, any>
---@param why string
function variables.refuse_change(before, after, why)
  local name = variables.changed(before, after)
  if name then check.reject("the variable '%s' changes from %s", name, why) end
end

return variables
