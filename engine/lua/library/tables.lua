-- Small helpers for lists and records.
local digest = require("native.files").digest

local tables = {}

local LONGEST_BRIEF = 48

---Numbers before text, so that any two keys can be compared.
---@return boolean
function tables.before(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" or type(a) == "string" then return a < b end
  return tostring(a) < tostring(b)
end

---The keys in a fixed order; Lua's own order changes from one process to the next.
---@param record table
---@return any[]
function tables.keys(record)
  local keys = {}
  for key in pairs(record) do keys[#keys + 1] = key end
  table.sort(keys, tables.before)
  return keys
end

---Like `pairs`, in the order of `keys`.
---@param record table
---@return fun(): any, any
function tables.sorted(record)
  local keys, index = tables.keys(record), 0
  return function()
    index = index + 1
    if keys[index] ~= nil then return keys[index], record[keys[index]] end
  end
end

---Copies the entries of `changes` into `record`, and returns it.
---@param record table
---@param changes table?
---@return table
function tables.update(record, changes)
  if not changes then return record end
  for key, value in next, changes do record[key] = value end
  return record
end

---A new record with the entries of all; a later one wins, and nil is skipped.
---@param ... table?
---@return table
function tables.merge(...)
  local merged = {}
  for index = 1, select("#", ...) do tables.update(merged, (select(index, ...))) end
  return merged
end

---The results of `change` for each item, less the nils.
---@param list any[]
---@param change fun(item: any, index: integer): any
---@return any[]
function tables.map(list, change)
  local changed = {}
  for index, item in ipairs(list) do changed[#changed + 1] = change(item, index) end
  return changed
end

---@param list any[]
---@param wanted fun(item: any): any
---@return any[]
function tables.filter(list, wanted)
  local kept = {}
  for _, item in ipairs(list) do
    if wanted(item) then kept[#kept + 1] = item end
  end
  return kept
end

---Adds `items` to the end of `list`, and returns it.
---@param list any[]
---@param items any[]
---@return any[]
function tables.append(list, items)
  return table.move(items, 1, #items, #list + 1, list)
end

---The first item that is wanted.
---@param list any[]
---@param wanted fun(item: any): any
---@return any
function tables.find(list, wanted)
  for _, item in ipairs(list) do
    if wanted(item) then return item end
  end
end

---A new list with the items of all; nil is skipped.
---@param ... any[]?
---@return any[]
function tables.join(...)
  local joined = {}
  for index = 1, select("#", ...) do tables.append(joined, select(index, ...) or {}) end
  return joined
end

---@class Group: any[]
---@field key any

---The items gathered by key, in the order in which the keys first appear.
---@param list any[]
---@param key_of fun(item: any): any
---@return Group[]
function tables.group(list, key_of)
  local groups, by_key = {}, {}
  for _, item in ipairs(list) do
    local key = key_of(item)
    if not by_key[key] then
      by_key[key] = { key = key }
      groups[#groups + 1] = by_key[key]
    end
    table.insert(by_key[key], item)
  end
  return groups
end

---@param list any[]
---@return any[]
function tables.unique(list)
  return tables.map(tables.group(list, function(item) return item end), function(group) return group.key end)
end

---Whether the keys are exactly 1 to n.
---@return boolean
function tables.is_list(value)
  if type(value) ~= "table" then return false end
  local count = 0
  for _ in pairs(value) do
    count = count + 1
    if value[count] == nil then return false end
  end
  return true
end

local function show(value, levels)
  if type(value) == "number" then return ("%.15g"):format(value + 0.0) end
  if type(value) ~= "table" then return tostring(value) end
  if levels == 0 then return "{...}" end
  return "{" .. table.concat(tables.map(value, function(item) return show(item, levels - 1) end), ",") .. "}"
end

---A value as it would be typed. Numbers keep the engine's 15 digits, so equal settings read alike.
---@return string
function tables.show(value)
  return show(value, 2)
end

---Like `show`, for names and labels: a long list gives its ends, and a mark that tells it from others.
---@return string
function tables.brief(value)
  local whole = tables.show(value)
  if type(value) ~= "table" or #whole <= LONGEST_BRIEF then return whole end
  local first, last = value, value
  while type(first) == "table" do first = first[1] end
  while type(last) == "table" do last = last[#last] end
  if type(first) ~= "number" or type(last) ~= "number" then return whole end
  return ("{%.3g..%.3g}#%s"):format(first, last, digest(whole):sub(1, 4))
end

---A record as "key=value key=value".
---@param record table
---@return string
function tables.show_record(record)
  local words = tables.map(tables.keys(record), function(key)
    return tostring(key) .. "=" .. tables.show(record[key])
  end)
  return table.concat(words, " ")
end

return tables
