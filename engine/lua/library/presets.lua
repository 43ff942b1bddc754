-- The named settings of experiments/presets.
local check = require "check"
local embedded = require "native.embedded"
local rates = require "rates"
local sandbox = require "sandbox"
local tables = require "tables"

local presets = {}

---@alias Settings table<string, any>

---Stands for a key that a script took out of a preset.
presets.REMOVED = setmetatable({}, { __name = "removed" })

local loaded = {}

---@return string[]
function presets.names()
  return tables.map(tables.keys(embedded), function(path) return path:match "^experiments/presets/(.*)%.lua$" end)
end

---@param name string
---@return string? # the preset's text
function presets.source(name)
  return embedded["experiments/presets/" .. name .. ".lua"]
end

---The preset itself, which the caller must not change.
---@param name string
---@return Settings
function presets.shared(name)
  if loaded[name] then return loaded[name] end
  if type(name) ~= "string" or not presets.source(name) then
    check.reject("there is no preset '%s'%s", name, check.suggest(name, presets.names()))
  end
  loaded[name] = sandbox.run(presets.source(name), name, tables.merge(rates, { preset = presets.get }))
  return loaded[name]
end

local function copy_of(settings, name, stated)
  local copy = {}
  for key, value in pairs(settings) do copy[key] = type(value) == "table" and tables.merge(value) or value end
  return setmetatable(copy, {
    preset = name,
    stated = stated,
    __call = function(self, changes)
      if type(changes) ~= "table" then check.reject "a preset takes a table of changes; is a comma missing?" end
      return copy_of(tables.merge(self, changes), name, tables.merge(stated, changes))
    end,
  })
end

---A fresh copy of a preset. Calling it with a table gives another copy with those changes.
---@param name string
---@return Settings
function presets.get(name)
  return copy_of(presets.shared(name), name, {})
end

---The same settings in a new table: a preset's copy becomes `preset = NAME` and what was changed in it.
---@param settings Settings
---@return Settings
function presets.as_changes(settings)
  local origin, changes = getmetatable(settings), tables.merge(settings)
  if not (origin and origin.preset) then return changes end
  for key, original in pairs(presets.shared(origin.preset)) do
    if settings[key] == nil then
      changes[key] = presets.REMOVED
    elseif origin.stated[key] == nil and tables.show(settings[key]) == tables.show(original) then
      changes[key] = nil
    end
  end
  changes.preset = origin.preset
  return changes
end

---The reverse of `as_changes`.
---@param changes Settings
---@return Settings
function presets.expand(changes)
  local settings = tables.merge(changes.preset and presets.shared(changes.preset))
  for key, value in pairs(changes) do
    if value == presets.REMOVED then settings[key] = nil else settings[key] = value end
  end
  settings.preset = nil
  return settings
end

return presets
