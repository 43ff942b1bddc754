-- Arms that differ only in settings without effect share their runs.
local config = require "config"
local store = require "store.runs"
local tables = require "tables"

local duplicates = {}

local SPEED_KEYS = config.keys_with "speed_only"

local function differences(first, second)
  return tables.filter(tables.keys(tables.merge(first, second)), function(key)
    return tables.show(first[key]) ~= tables.show(second[key])
  end)
end

-- Each has an id of its own, and the store may hold any of them.
local function first_stored(study, group)
  for _, arm in ipairs(study.store and group or {}) do
    if store.record(study, arm.runs[1]).outcome ~= "missing" then return arm end
  end
  return group[1]
end

-- This is part of a stored run's name, in which the CPU goes unsaid.
local function speed_of(settings)
  local said = tables.filter(SPEED_KEYS, function(key) return settings[key] ~= "cpu" end)
  local words = tables.map(said, function(key) return key .. "-" .. tables.show(settings[key]) end)
  return (table.concat(words, "-"):gsub('[":]', ""))
end

---Marks the arms of equal `effect`. Those that differ in speed stay apart, since their times are the point.
---@param study Study
---@param arms Arm[]
---@param values_of fun(arm: Arm): Settings
---@param borrow fun(arm: Arm, lender: Arm) gives an arm the runs of another
function duplicates.merge(study, arms, values_of, borrow)
  for _, equals in ipairs(tables.group(arms, function(arm) return arm.effect end)) do
    local by_speed = equals[2] and tables.group(equals, function(arm) return speed_of(values_of(arm)) end) or {}
    for _, group in ipairs(by_speed) do
      local function keep_apart(arm)
        for _, run in ipairs(arm.runs) do run.speed = by_speed[2] and group.key or nil end
      end
      tables.map(group, keep_apart)
      local lender = first_stored(study, group)
      for index, arm in ipairs(group) do
        if index > 1 then
          arm.duplicate_of, arm.ineffective = group[1], differences(values_of(group[1]), values_of(arm))
        end
        if arm ~= lender then borrow(arm, lender) end
        keep_apart(arm)
      end
    end
  end
end

return duplicates
