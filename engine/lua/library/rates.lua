-- `by_layer` and `by_epoch`. Each gives a function of the other settings, whose result is one of the engine's
-- plain lists: a value for each link, or a list for each epoch.
local check = require "check"
local native = require "native.settings"

local rates = {}

local function values_of(verb, rate, count, settings)
  local values = {}
  for index = 1, count do
    local value = rate(index, count, settings)
    if type(value) == "function" then value = value(settings) end
    if type(value) ~= "number" and type(value) ~= "table" then
      local place = debug.getinfo(rate, "S")
      check.bad_input("%s:%d: %s's function must return a number, and for %d of %d it returned %s", place.short_src,
        place.linedefined, verb, index, count, tostring(value))
    end
    values[index] = value
  end
  return values
end

local function has_epochs(value)
  return type(value) == "table" and type(value[1]) == "table"
end

local function of_epoch(value, epoch)
  return has_epochs(value) and value[epoch] or value
end

local function of_link(value, link)
  if type(value) ~= "table" then return value end
  return value[#value == 1 and 1 or link] or value
end

---@param rate fun(link: integer, links: integer, settings: Settings): number|function
---@return fun(settings: Settings): number[]|number[][]
function rates.by_layer(rate)
  if type(rate) ~= "function" then check.reject "write by_layer(function(l, L) return ... end)" end
  return function(settings)
    local values, epochs = values_of("by_layer", rate, native.links(settings.layers), settings), 0
    for _, value in ipairs(values) do epochs = has_epochs(value) and #value or epochs end
    local rows = {}
    for epoch = 1, math.max(1, epochs) do
      rows[epoch] = {}
      for link, value in ipairs(values) do rows[epoch][link] = of_link(of_epoch(value, epoch), link) end
    end
    return epochs > 0 and rows or rows[1]
  end
end

---@param rate fun(epoch: integer, epochs: integer, settings: Settings): number|number[]|function
---@return fun(settings: Settings): number[][]
function rates.by_epoch(rate)
  if type(rate) ~= "function" then check.reject "write by_epoch(function(epoch, epochs) return ... end)" end
  return function(settings)
    local rows = values_of("by_epoch", rate, math.max(1, math.tointeger(settings.epochs) or 1), settings)
    for epoch, value in ipairs(rows) do rows[epoch] = type(value) == "table" and of_epoch(value, epoch) or { value } end
    return rows
  end
end

return rates
