-- The verbs that make lists of arms. An arm is a flat table of changes to the study's base.
local check = require "check"
local digest = require("native.files").digest
local draw = require("native.numbers").draw
local presets = require "presets"
local tables = require "tables"

local arms = { verbs = {} }
local verbs = arms.verbs

arms.MOST_RUNS = 100000

---The keys of an arm that are not settings of the engine, with their types.
arms.RESERVED = {
  name = "string|function?", preset = "string?", seeds = "count|list?",
  quick = "table|boolean?", reduced = "table?", test = "table?",
}

local NESTED = { "quick", "reduced", "test" }

---@class Part one of the things by which an arm was made
---@field axis string a setting, or any word for an axis whose values are arms
---@field label string? the value, where it is not a setting's
---@field silent boolean? left out of the arm's name

---@param count number
function arms.check_count(count)
  if count > arms.MOST_RUNS then
    check.reject("the study would have %.0f runs or more, and the limit is %d", count, arms.MOST_RUNS)
  end
end

local function with_parts(arm, parts)
  return setmetatable(arm, { parts = parts })
end

---Makes an arm of a plain table or a preset's copy.
---@param settings Settings
---@return Settings
function arms.from(settings)
  if type(settings) ~= "table" then check.reject("an arm must be a table, not %s", tables.show(settings)) end
  if (getmetatable(settings) or {}).parts then return settings end
  if settings[1] ~= nil then check.reject "a list stands where one arm should; use join(a, b) to put lists together" end
  local arm = presets.as_changes(settings)
  local parts = { arm.preset and { axis = "preset", label = arm.preset } }
  for key, value in tables.sorted(arm) do
    if not arms.RESERVED[key] and value ~= presets.REMOVED then parts[#parts + 1] = { axis = key } end
  end
  return with_parts(arm, parts)
end

---@param arm Settings
---@return Part[]
function arms.parts(arm)
  return getmetatable(arm).parts
end

---The name that an arm has unless it is given one.
---@param parts Part[]
---@param settings Settings
---@return string
function arms.name_from(parts, settings)
  local words = tables.map(parts, function(part)
    local value = settings[part.axis]
    if part.silent or ((value == nil or type(value) == "function") and not part.label) then return nil end
    return part.label or part.axis .. "=" .. tables.brief(value)
  end)
  return words[1] and table.concat(words, " ") or "base"
end

---One table on top of another. Their `quick`, `reduced` and `test` tables are merged too.
---@param below Settings
---@param above Settings
---@return Settings
function arms.overlay(below, above)
  local merged = tables.merge(below, above)
  for _, key in ipairs(NESTED) do
    if type(below[key]) == "table" and type(above[key]) == "table" then
      merged[key] = tables.merge(below[key], above[key])
    end
  end
  if below.quick == false then merged.quick = false end
  return merged
end

local function combine(first, second)
  return with_parts(arms.overlay(first, second), tables.append(tables.merge(arms.parts(first)), arms.parts(second)))
end

-- Axes have no order that the script chose, so a setting's own axis wins over a whole arm that sets it too.
local function combine_axes(first, second)
  local combined = combine(first, second)
  for _, part in ipairs(arms.parts(first)) do
    if not (part.label or part.silent) then combined[part.axis] = first[part.axis] end
  end
  return combined
end

-- A whole arm as one value of an axis: its name stands for all that it changes.
local function as_value_of(axis, arm)
  local named = type(arm.name) == "string"
  local parts = { { axis = axis, label = named and arm.name or arms.name_from(arms.parts(arm), arm) } }
  for _, part in ipairs(arms.parts(arm)) do parts[#parts + 1] = tables.merge(part, { silent = true }) end
  local value = tables.merge(arm)
  if named then value.name = nil end
  return with_parts(value, parts)
end

local function point_on(axis, value)
  if type(value) == "table" and value[1] == nil and not arms.RESERVED[axis] then
    return as_value_of(axis, arms.from(value))
  end
  return arms.from { [axis] = value }
end

local function check_list(what, list)
  if not tables.is_list(list) or #list == 0 then
    check.reject("%s must be a list of one or more items without gaps, such as { a, b }", what)
  end
  return list
end

-- One list of single-axis arms for each key, in alphabetical order.
local function axes_of(verb, axes)
  if type(axes) ~= "table" or next(axes) == nil or axes[1] ~= nil then
    check.reject("write %s { key = { value, ... }, ... }", verb)
  end
  return tables.map(tables.keys(axes), function(axis)
    local values = check_list(("%s's '%s'"):format(verb, axis), axes[axis])
    return tables.map(values, function(value) return point_on(axis, value) end)
  end)
end

local function product(lists, combiner)
  local count = 1.0
  for _, list in ipairs(lists) do count = count * #list end
  arms.check_count(count)
  local combined = lists[1]
  for index = 2, #lists do
    local longer = {}
    for _, first in ipairs(combined) do
      for _, second in ipairs(lists[index]) do longer[#longer + 1] = combiner(first, second) end
    end
    combined = longer
  end
  return combined
end

---A list of arms, from such a list or from one arm.
---@param value table
---@return Settings[]
function arms.list(value)
  if type(value) ~= "table" or value[1] == nil then return { arms.from(value) } end
  return tables.map(check_list("arms", value), arms.from)
end

---Every combination of the values.
---@param axes table<string, any[]>
---@return Settings[]
function verbs.grid(axes)
  return product(axes_of("grid", axes), combine_axes)
end

---The first values together, then the second values, and so on.
---@param axes table<string, any[]>
---@return Settings[]
function verbs.zip(axes)
  local lists = axes_of("zip", axes)
  local zipped = lists[1]
  for index = 2, #lists do
    if #lists[index] ~= #zipped then
      check.reject("zip needs lists of one length, not %d and %d", #zipped, #lists[index])
    end
    zipped = tables.map(zipped, function(arm, at) return combine_axes(arm, lists[index][at]) end)
  end
  return zipped
end

---The base itself, named "base", and then one change at a time.
---@param axes table<string, any[]>
---@return Settings[]
function verbs.vary(axes)
  return verbs.join({ name = "base" }, table.unpack(axes_of("vary", axes)))
end

---Lists of arms, and single arms, one after another.
---@param ... table
---@return Settings[]
function verbs.join(...)
  local joined = {}
  for index = 1, select("#", ...) do
    local given = select(index, ...)
    local is_empty_list = type(given) == "table" and next(given) == nil and not getmetatable(given)
    tables.append(joined, is_empty_list and {} or arms.list(given))
    arms.check_count(#joined)
  end
  if #joined == 0 then check.reject "join was given no arm" end
  return joined
end

---Each arm of the first list with each of the next, and so on.
---@param ... table
---@return Settings[]
function verbs.cross(...)
  return product(tables.map(check_list("cross's arguments", { ... }), function(list)
    return tables.map(arms.list(list), function(arm)
      return type(arm.name) == "string" and as_value_of("name", arm) or arm
    end)
  end), combine)
end

---The arms for which `wanted` is true. It sees what the arm sets, and the labels of its axes.
---@param list Settings[]
---@param wanted fun(arm: Settings): any
---@return Settings[]
function verbs.filter(list, wanted)
  if type(wanted) ~= "function" then check.reject "write filter(arms, function(arm) return ... end)" end
  local kept = tables.filter(arms.list(list), function(arm)
    local view = presets.expand(arm)
    for _, part in ipairs(arms.parts(arm)) do view[part.axis] = part.label or view[part.axis] end
    return wanted(view)
  end)
  if #kept == 0 then check.reject "filter left no arm" end
  return kept
end

local Range = {}

local function range_of(verb, value_at)
  return function(low, high)
    if type(low) ~= "number" or type(high) ~= "number" or low > high or (verb == "log_range" and low <= 0) then
      check.reject("write %s(low, high), with %slow <= high", verb, verb == "log_range" and "0 < " or "")
    end
    -- Three digits keep names short, and hide differences between machines' logarithms.
    local function at(fraction)
      local value = value_at(low, high, fraction)
      if math.type(value) == "integer" then return value end
      return math.max(low, math.min(high, tonumber(("%.3g"):format(value))))
    end
    return setmetatable({ at = at }, Range)
  end
end

verbs.range = range_of("range", function(low, high, fraction) return low + fraction * (high - low) end)
verbs.log_range = range_of("log_range", function(low, high, fraction) return low * (high / low) ^ fraction end)
verbs.integer_range = range_of("integer_range", function(low, high, fraction)
  return math.floor(low + fraction * (high - low + 1))
end)

---`count` random arms. Each key has a stream of its own, so a further arm or key leaves the other draws alone.
---@param axes table<string, any> `count`, `seed`, and a range or a list of values for each setting
---@return Settings[]
function verbs.search(axes)
  if type(axes) ~= "table" then check.reject "write search { count = N, key = range(low, high), ... }" end
  check.field("search", "count", axes.count, "count")
  check.field("search", "seed", axes.seed, "count?")
  arms.check_count(axes.count)
  local drawn = {}
  for axis, values in tables.sorted(axes) do
    if axis ~= "count" and axis ~= "seed" then
      local is_range, stream = getmetatable(values) == Range, tonumber(digest(tostring(axis)):sub(1, 8), 16)
      if not is_range then check_list(("search's '%s', unless it is a range,"):format(axis), values) end
      drawn[axis] = {}
      for index = 1, axes.count do
        local fraction = draw(axes.seed or 1, stream, index)
        drawn[axis][index] = is_range and values.at(fraction) or values[1 + math.floor(fraction * #values)]
      end
    end
  end
  return verbs.zip(drawn)
end

return arms
