-- What is known of a checked arm before it trains: its settings, and what its runs will store.
local native = require "native.settings"
local own_values = require "store.own_values"
local tables = require "tables"

local planned = {}

---@class Arm
---@field name string
---@field declared Settings the arm as the script gave it
---@field given Settings what the engine gets, less the seed
---@field converted Settings the same, as the engine takes it
---@field defaults Settings of its rule
---@field test Settings? what changes at test time
---@field axes string[] what the arm was made by
---@field labels table<string, string> the values of those axes that are not settings
---@field own Settings the keys that are no settings, and that the script's functions read
---@field written table<string, string> paths as the script wrote them
---@field study Study
---@field metrics OwnMetric[] the study's own that are measured of it
---@field tested table<string, Arm>? a trial under each condition that its score asks for
---@field goal Goal? if early stopping goes by one of those
---@field inputs Inputs
---@field effect string equal for arms whose results are
---@field duplicate_of Arm? the first such arm; both have the same runs
---@field ineffective string[]? what differs between the two
---@field test_set string equal for arms that are tested on the same images
---@field classes integer
---@field layers integer
---@field runs Run[]
---@field epochs integer
---@field parameters integer
---@field train_images integer
---@field test_images integer
---@field operations number of one run
---@field reduction string? how it falls short of its full protocol

---@class Run
---@field arm Arm
---@field seed integer
---@field id string
---@field test_id string? names the test-time condition, if that differs from the run's own
---@field speed string? tells it from runs that differ only in how fast they are

---What the engine says that the arm's runs will store.
---@param arm Arm
---@return { metrics: table[], files: string[] }
function planned.products(arm)
  if not arm.products then
    local settings = arm.runs[1].test_id and native.for_measuring(arm.given, arm.test) or arm.given
    arm.products = native.products(settings, arm.inputs)
  end
  return arm.products
end

---Every setting of an arm, with those of test time on top.
---@param arm Arm
---@return Settings
function planned.settings(arm)
  arm.settings = arm.settings or arm.test and native.resolve(tables.merge(arm.given, arm.test))
    or tables.merge(arm.defaults, arm.converted)
  return arm.settings
end

---A new table of the arm's settings and own axes.
---@param arm Arm
---@return Settings
function planned.values(arm)
  return tables.merge(planned.settings(arm), arm.own)
end

---What an arm has for a report's `x`, `by` or `where`: "arm", "parameters", an axis or a setting.
---"name" is the arm's name before any test-time condition was added to it.
---@param arm Arm
---@param field string
---@return any
function planned.field(arm, field)
  if field == "arm" then return arm.name end
  if field == "parameters" then return arm.parameters end
  if arm.own[field] ~= nil then return arm.labels[field] or arm.own[field] end
  return arm.labels[field] or arm.written[field] or planned.settings(arm)[field]
end

---Whether the field is a setting that the arm's rule lacks and another of the study's has. Any value then matches.
---@param arm Arm
---@param field string
---@return boolean
function planned.lacks(arm, field)
  return arm.study.keys.settings[field] ~= nil and planned.field(arm, field) == nil
end

---The splits that the arm's runs will be scored on.
---@param arm Arm
---@return string[]
function planned.splits(arm)
  return planned.products(arm).splits
end

---What the arm's runs will measure.
---@param arm Arm
---@return Measure[]
function planned.measures(arm)
  local measures = tables.map(planned.products(arm).metrics, function(row)
    return { split = row.split, metric = row.name, layer = row.layer ~= 0 and row.layer or nil }
  end)
  return tables.append(own_values.unhidden(arm.study.declaration.metrics, measures),
    own_values.measures(arm.metrics, arm.layers, planned.splits(arm)))
end

---The files besides metrics that they will write, such as "reconstructions".
---@param arm Arm
---@return table<string, true>
function planned.draws(arm)
  local drawn = {}
  for _, name in ipairs(planned.products(arm).files) do drawn[name] = true end
  return drawn
end

return planned
