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

---@param file string a path under experiments/presets, without its ending
---@return table? # what that file returns, if there is one
local function load_file(file)
  local source = embedded["experiments/presets/" .. file .. ".lua"]
  if source and not loaded[file] then
    loaded[file] = sandbox.run(source, file, tables.merge(rates, { preset = presets.get }))
  end
  return loaded[file]
end

---A preset FAMILY/NAME is a file of that name, or else an entry of the table that FAMILY.lua returns.
---@return string[]
function presets.names()
  local names = {}
  for _, path in ipairs(tables.keys(embedded)) do
    local file = path:match "^experiments/presets/(.*)%.lua$"
    if file and file:find "/" then
      names[#names + 1] = file
    elseif file then
      for _, member in ipairs(tables.keys(load_file(file))) do names[#names + 1] = file .. "/" .. member end
    end
  end
  return names
end

---@param name any
---@return Settings? # the preset itself, which the caller must not change
function presets.find(name)
  local family, member = tostring(name):match "^([^/]+)/(.+)$"
  if not family then return nil end
  return load_file(name) or (load_file(family) or {})[member]
end

---The same, for a name that must be a preset's.
---@param name string
---@return Settings
function presets.shared(name)
  return presets.find(name) or check.reject("there is no preset '%s'%s", name, check.suggest(name, presets.names()))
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
