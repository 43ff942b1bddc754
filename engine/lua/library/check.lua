-- Raising errors, and checking what a script declares.
local native = require "native.settings"
local unicode_hints = require "unicode_hints"
local tables = require "tables"

local check = {}

---@class Failure
---@field status integer the program's exit status
---@field message string

local Failure = { __tostring = function(failure) return failure.message end }

---Ends the command with status 2.
---@param format string
function check.bad_input(format, ...)
  error(setmetatable({ status = 2, message = format:format(...) }, Failure))
end

---Ends the command with status 1.
---@param format string
function check.failure(format, ...)
  error(setmetatable({ status = 1, message = format:format(...) }, Failure))
end

---The file that is running. A call after `return` leaves no frame behind, and then only this is known.
---@type string?
check.script = nil

---The line of a user's script that led to this call, as "study.lua:4".
---@return string?
function check.caller()
  for level = 2, math.huge do
    local frame = debug.getinfo(math.tointeger(level), "Sl")
    if not frame then return check.script end
    if frame.source:sub(1, 1) == "@" then return frame.source:sub(2) .. ":" .. frame.currentline end
  end
end

---Bad input, blamed on the script's current line.
---@param format string
function check.reject(format, ...)
  local place = check.caller()
  check.bad_input("%s" .. format, place and place .. ": " or "", ...)
end

---Calls `action`, and puts `place` before the message of any error in it.
---@param place string?
---@param action function
---@return any
function check.within(place, action, ...)
  local ok, result = pcall(action, ...)
  if ok then return result end
  if type(result) ~= "table" or not result.status then result = { status = 2, message = tostring(result) } end
  if place then result.message = place .. ": " .. result.message end
  error(result, 0)
end

---"; did you mean 'x'?" for the nearest of the valid spellings, if one is near.
---@param typed any
---@param valid string[]
---@param stop string? what ends the sentence if no question mark does
---@return string
function check.suggest(typed, valid, stop)
  local lookalike, near = unicode_hints.lookalike(typed), native.suggest(tostring(typed), valid)
  local ending = near ~= "" and near or stop or ""
  return lookalike and "; " .. lookalike .. ending or ending
end

local kinds = {
  count = function(value) return type(value) == "number" and math.tointeger(value) and value >= 1 end,
  list = tables.is_list,
}

---Checks one field's type: Lua's own, "count" or "list". "a|b" is either, and "a?" may be absent.
---@param what string the declaration's name
---@param key string
---@param value any
---@param wanted string
function check.field(what, key, value, wanted)
  if value == nil and wanted:sub(-1) == "?" then return end
  for kind in wanted:gmatch "%a+" do
    if type(value) == kind or (kinds[kind] and kinds[kind](value)) then return end
  end
  local expected = wanted:gsub("%?", ""):gsub("|", " or a "):gsub("count", "whole number from 1")
  check.reject("%s needs '%s' to be a %s, not %s", what, key, expected, tables.show(value))
end

---Checks that a declaration has only these fields, each of its type.
---@param what string
---@param given any
---@param types table<string, string>
---@return table given
function check.fields(what, given, types)
  if type(given) ~= "table" then check.reject("%s takes a table, not a %s", what, type(given)) end
  for key in tables.sorted(given) do
    if not types[key] then
      check.reject("%s has no field '%s'%s", what, key, check.suggest(key, tables.keys(types)))
    end
  end
  for key, wanted in tables.sorted(types) do check.field(what, key, given[key], wanted) end
  return given
end

return check
