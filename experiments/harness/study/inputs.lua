-- What an arm's identity takes from outside its settings: the data and the starting weights. Each is looked at once,
-- and a report can do with what the last run remembered of it.
local config = require "config"
local native = require "native.settings"
local tables = require "tables"
local text = require "text"

local inputs = {}

---@class Inputs
---@field data userdata the data's description, as the engine holds it
---@field start string? the starting weights' digest

local DATA_KEYS = config.keys_with "of_data"

local held = setmetatable({}, { __mode = "k" })

-- The key must not depend on where the command was typed.
local function key_of(study, given, keys)
  return table.concat(tables.map(keys, function(key)
    local value = given[key]
    if config.PATHS[key] then value = config.as_written(study, key, value) end
    if value ~= nil then return key .. "=" .. tables.show(value) end
  end), " ")
end

local function recalled(study, key, look, given)
  if not study.data[key] then
    local ok, found = pcall(look, given)
    study.data[key] = ok and found or study.remembered_data[key] or error(found, 0)
  end
  return study.data[key]
end

local function describe(given)
  local description, notice = native.describe(given)
  if notice ~= "" then text.say("%s", notice) end
  return description
end

local function digest_weights(given)
  return { hash = native.digest_weights(given.init_from) }
end

---@param study Study
---@param given Settings
---@return table # what planning needs to know of the data
function inputs.description(study, given)
  return recalled(study, key_of(study, given, DATA_KEYS), describe, given)
end

---Notes the weights that a run starts from, so that `dbpc runs` keeps and exports them.
---@param study { opened: table<string, true>? }
---@param given Settings
---@return boolean # whether there are any
function inputs.note_start(study, given)
  local starts = type(given.init_from) == "string" and given.init_from ~= ""
  if starts and study.opened then study.opened[given.init_from] = true end
  return starts
end

---@param study Study
---@param given Settings
---@return Inputs
function inputs.of(study, given)
  local description = inputs.description(study, given)
  held[description] = held[description] or native.hold(description)
  local starts = inputs.note_start(study, given)
  return {
    data = held[description],
    start = starts and recalled(study, key_of(study, given, { "init_from" }), digest_weights, given).hash or nil,
  }
end

---@class Facts what the engine knows of some settings before it trains
---@field converted Settings those that were given, as the engine takes them
---@field seeds integer[]
---@field ids string[] one for each seed
---@field effect string equal for settings that give the first seed the same result
---@field test_set string equal for the same test images
---@field epochs integer
---@field parameters integer
---@field classes integer
---@field layers integer
---@field train_images integer
---@field test_images integer
---@field operations number

---@param study Study
---@param given Settings
---@param seeds integer|integer[]
---@return Facts
function inputs.identify(study, given, seeds)
  local ok, facts = pcall(function() return native.plan(given, inputs.of(study, given), seeds) end)
  if ok then return facts end
  config.resolve(study, given) -- if a setting is at fault, this fails too, and says where it was given
  error(facts, 0)
end

return inputs
