-- From a preset or a Lua file, and the command line, to the settings of one run.
local check = require "check"
local files = require "native.files"
local formats = require "native.formats"
local native = require "native.settings"
local unicode_hints = require "unicode_hints"
local presets = require "presets"
local rates = require "rates"
local sandbox = require "sandbox"
local tables = require "tables"

local config = {}

---@class Source
---@field path string
---@field text string
---@field overrides Settings from the command line
---@field is_preset boolean? it has no folder

---All that the engine says of a setting. engine/base/settings.h explains the fields.
---@class SettingRow
---@field name string
---@field type "integer"|"real"|"flag"|"choice"|"words"|"text"
---@field default any
---@field help string
---@field low number?
---@field high number?
---@field choices string[]?
---@field examples string[]? as typed on a command line
---@field varies "epoch"|"link"|"channel"|nil
---@field needs string?
---@field label string?
---@field symbol string?
---@field short_label string?
---@field value_labels table<string, string>?
---@field own boolean the rule declares it
---@field of_data boolean it decides which data is read, and how
---@field speed_only boolean it is no part of a run's id
---@field may_name_path boolean
---@field at_test_time boolean
---@field between_epochs boolean
---@field alters_test_images boolean
---@field of_machine boolean
---@field size_of_run boolean

local rows_by_rule = {}

---A rule's settings, both as a list and by name. The caller must not change them.
---@param rule string? DBPC, if none is given
---@return table<string|integer, SettingRow>
function config.rows(rule)
  if not rows_by_rule[rule or ""] then
    local rows = native.rows(rule)
    for _, row in ipairs(rows) do rows[row.name] = row end
    rows_by_rule[rule or ""] = rows
  end
  return rows_by_rule[rule or ""]
end

---The names of a rule's settings whose rows have a flag, such as "at_test_time".
---@param flag string
---@param rule string?
---@return string[]
function config.keys_with(flag, rule)
  local flagged = tables.filter(config.rows(rule), function(row) return row[flag] end)
  return tables.map(flagged, function(row) return row.name end)
end

---The settings that may name a file or folder.
---@type table<string, true>
config.PATHS = {}
for _, key in ipairs(config.keys_with "may_name_path") do config.PATHS[key] = true end

local function located(source, key, value)
  return native.names_path(key, value) and not source.is_preset and sandbox.beside(source.path, value) or value
end

---A path as the script gave it, which does not depend on where the command was typed.
---@param source Source
---@param key string
---@param value any
---@return any
function config.as_written(source, key, value)
  local folder = sandbox.beside(source.path, "")
  local located_here = type(value) == "string" and not source.overrides[key] and value:sub(1, #folder) == folder
  return located_here and native.names_path(key, value) and value:sub(#folder + 1) or value
end

---Makes the paths that a script gave start at its folder, and puts the command line on top.
---@param source Source
---@param given Settings
---@return Settings given
function config.complete(source, given)
  for key in pairs(config.PATHS) do given[key] = located(source, key, given[key]) end
  return tables.update(given, source.overrides)
end

---Where each setting was given, for messages.
---@param source Source
---@param given Settings
---@return table<string, string>
function config.places(source, given)
  local places = {}
  for key, value in pairs(given) do
    if type(key) ~= "string" then
      check.bad_input("%s: the setting %s has no name; write key = value", source.path, tables.show(value))
    end
    local line = sandbox.line_of(source.text, key, value)
    local in_file = line and source.path .. ":" .. line or source.path
    places[key] = source.overrides[key] and "command line" or in_file
  end
  return places
end

-- Finding the places is slow, so only a failure does it.
local function with_places(convert, source, given)
  local ok, result = pcall(convert, given)
  if ok then return result end
  local places = config.places(source, given)
  for key, value in tables.sorted(given) do check.within(places[key], formats.check, { [key] = value }) end
  result = select(2, pcall(convert, given, places))
  for key, value in tables.sorted(given) do
    local lookalike = result.message:find(key, 1, true) and unicode_hints.lookalike(key .. tables.show(value))
    if lookalike then check.bad_input("%s. In %s, %s", result.message:gsub("%.$", ""), key, lookalike) end
  end
  error(result, 0)
end

---Checked settings with their defaults.
---@param source Source
---@param given Settings
---@return Settings
function config.resolve(source, given)
  return with_places(native.resolve, source, given)
end

local defaults_by_rule = {}

---Every setting that a rule has, at its default. The caller must not change it.
---@param source Source
---@param rule any
---@return Settings
function config.defaults(source, rule)
  local name = rule or ""
  defaults_by_rule[name] = defaults_by_rule[name] or with_places(native.convert, source, { rule = rule })
  return defaults_by_rule[name]
end

-- What a function gets: the other settings, converted, and the keys that are no settings.
local function view_of(source, given, labels, read)
  local has_rule = type(given.rule) ~= "function"
  local defaults, plain, begun = config.defaults(source, has_rule and given.rule or nil), {}, {}
  for key, value in pairs(given) do
    if defaults[key] ~= nil and type(value) ~= "function" then plain[key] = value end
  end
  local view = tables.update(with_places(native.convert, source, plain), labels)
  for key, value in pairs(given) do
    if type(value) == "function" then view[key] = nil end
  end
  return setmetatable(view, { __index = function(_, key)
    local value = given[key]
    if value == nil then
      check.reject("there is no setting '%s'%s", key, check.suggest(key, tables.keys(tables.merge(view, given))))
    elseif type(value) == "function" then
      if begun[key] then check.reject("%s is derived from itself", key) end
      begun[key] = true
      value = value(view)
      while type(value) == "function" do value = value(view) end
      if value == nil then check.bad_input("the function for %s returned nothing", key) end
      -- A path that was made from another has the way to the script's folder already.
      value = located(source, key, config.PATHS[key] and config.as_written(source, key, value) or value)
    elseif value == source.overrides[key] then
      value = tonumber(value) or value == "true" or value ~= "false" and value
    end
    if type(value) == "number" then value = math.tointeger(value) or value end -- or 2^5 would be written 32.0
    given[key], view[key], read[key] = value, value, true
    return value
  end })
end

---Puts the result of each function in its place, except where the rule has no such setting and nothing reads it.
---@param source Source
---@param given Settings
---@param labels table<string, string>? further keys for the functions to see
---@return table<string, true> read holds the keys that are no settings of the rule, and that a function read
function config.derive(source, given, labels)
  local read, view = {}, nil
  if type(given.rule) == "function" then local _ = view_of(source, given, labels, read).rule end
  local defaults, derived = config.defaults(source, given.rule), {}
  for key, value in pairs(given) do
    if type(value) == "function" and (defaults[key] ~= nil or key == "name") then derived[key] = true end
  end
  for key in tables.sorted(derived) do
    view = view or view_of(source, given, labels, read)
    local _ = view[key]
  end
  return read
end

---Refuses a key that is no setting if it is nearly one that a function read. The engine refuses any other.
---@param source Source
---@param given Settings
---@param key any
---@param read table<string, true>
function config.refuse_near(source, given, key, read)
  local hint = check.suggest(key, tables.keys(read))
  if hint ~= "" then check.bad_input("%s: unknown setting '%s'%s", config.places(source, given)[key], key, hint) end
end

---The settings of one run, from what a config file or `create` gave.
---@param source Source
---@param settings Settings
---@return Settings
function config.of_run(source, settings)
  local declared = presets.expand(presets.as_changes(settings))
  local given = config.complete(source, tables.merge(declared))
  local read = tables.merge(config.would_read(source, declared, given), check.within(nil, config.derive, source, given))
  local defaults = config.defaults(source, given.rule)
  for key in tables.sorted(given) do
    if defaults[key] == nil and read[key] then
      given[key] = nil
    elseif defaults[key] == nil then
      config.refuse_near(source, given, key, read)
      if type(given[key]) == "function" then given[key] = true end -- so that the key is refused, and not its value
    end
  end
  return config.resolve(source, given)
end

---What the functions of `declared` would read, had `given` not put values in their place.
---@param source Source
---@param declared Settings
---@param given Settings
---@param labels table<string, string>?
---@return table<string, true>?
function config.would_read(source, declared, given, labels)
  local restored
  for key, value in pairs(declared) do
    if type(value) == "function" and given[key] ~= value then
      restored = restored or tables.merge(given)
      restored[key] = value
    end
  end
  if not restored then return nil end
  local ok, read = pcall(config.derive, source, restored, labels)
  return ok and read or nil
end

---For `dbpc train`.
---@param request { words: string[], settings: Settings }
---@return Settings
function config.load(request)
  local name = request.words[1]
  local source = { path = name, text = "", overrides = request.settings }
  source.is_preset = presets.find(name) ~= nil
  if source.is_preset then return config.of_run(source, presets.shared(name)) end
  if not files.exists(name) and not name:find "%.lua$" then
    check.bad_input("'%s' is neither a preset nor a file%s", name, check.suggest(name, presets.names()))
  end
  source.text = sandbox.read(name)
  local settings = sandbox.run(source.text, name, tables.merge(rates, {
    preset = presets.get,
    study = function() check.reject "this is a study, which `dbpc run` trains" end,
  }))
  if type(settings) ~= "table" then check.bad_input("%s must end with `return { key = value, ... }`", name) end
  return config.of_run(source, settings)
end

---For `dbpc presets`: each in brief, or one preset's settings.
---@param request { words: string[] }
function config.list_presets(request)
  if request.words[1] then
    for key, value in tables.sorted(config.load { words = request.words, settings = {} }) do
      print(key .. "=" .. tables.show(value))
    end
    return
  end
  local line = "%-24s %-11s %-9s %6s  %s"
  print(line:format("preset", "rule", "data", "epochs", "layers"))
  for _, name in ipairs(presets.names()) do
    local settings = config.load { words = { name }, settings = {} }
    print(line:format(name, settings.rule, settings.data, settings.epochs, settings.layers))
  end
end

---For `dbpc options --json`.
---@param request { words: string[] }
function config.list_rows(request)
  local rows = {}
  for _, rule in ipairs(request.words[1] and request.words or native.rules()) do rows[rule] = native.rows(rule) end
  print(formats.to_json(rows))
end

return config
