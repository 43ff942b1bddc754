-- From a preset or a Lua file, and the command line, to the settings of one run.
local check = require "check"
local files = require "native.files"
local formats = require "native.formats"
local native = require "native.settings"
local presets = require "presets"
local sandbox = require "sandbox"
local tables = require "tables"

local config = {}

---@class Source
---@field path string
---@field text string
---@field overrides Settings from the command line

local PATH_KEYS = { "data", "init_from" }

---Makes the paths that a script gave start at its folder, and puts the command line on top.
---@param source Source
---@param given Settings
---@return Settings given
function config.complete(source, given)
  for _, key in ipairs(PATH_KEYS) do
    local path = given[key]
    if type(path) == "string" and path ~= "" and not (key == "data" and native.is_known_data(path)) then
      given[key] = sandbox.beside(source.path, path)
    end
  end
  for key, value in pairs(source.overrides) do given[key] = value end
  return given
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
    places[key] = source.overrides[key] and "command line" or source.path .. (line and ":" .. line or "")
  end
  return places
end

---Checked settings with their defaults. Finding the places is slow, so only a failure does it.
---@param source Source
---@param given Settings
---@return Settings
function config.resolve(source, given)
  local ok, settings = pcall(native.resolve, given)
  if ok then return settings end
  local places = config.places(source, given)
  for key, value in tables.sorted(given) do check.within(places[key], formats.check, { [key] = value }) end
  return native.resolve(given, places)
end

---For `dbpc train`.
---@param request { words: string[], settings: Settings }
---@return Settings
function config.load(request)
  local name = request.words[1]
  local source = { path = name, text = presets.source(name), overrides = request.settings }
  if source.text then return config.resolve(source, tables.merge(presets.shared(name), source.overrides)) end
  if not files.exists(name) and not name:find "%.lua$" then
    check.bad_input("'%s' is neither a preset nor a file%s", name, check.suggest(name, presets.names()))
  end
  source.text = sandbox.read(name)
  local settings = sandbox.run(source.text, name, {
    preset = presets.get,
    study = function() check.reject "this is a study, which `dbpc run` trains" end,
  })
  if type(settings) ~= "table" then check.bad_input("%s must end with `return { key = value, ... }`", name) end
  return config.resolve(source, config.complete(source, presets.expand(presets.as_changes(settings))))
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
    local settings = native.resolve(presets.shared(name))
    print(line:format(name, settings.rule, settings.data, settings.epochs, settings.layers))
  end
end

return config
