-- Each arm's first steps, as engine/run/first_steps.h sums them up: recording them, and finding where they differ.
local native = require "native.steps"
local recorded = require "study.regress.recorded"
local settings = require "native.settings"
local tables = require "tables"
local text = require "text"
local workers = require "study.workers"

local steps = {}

---@class Step a row of STUDY.steps.csv
---@field step integer
---@field array string
---@field size number
---@field along number
---@field across number
---@field rounding number

---@type Form
steps.FORM = {
  ending = ".steps.csv",
  columns = { "scale", "arm", "step", "array", "size", "along", "across", "rounding" },
  kinds = { step = "whole", array = "text", size = "number", along = "number", across = "number", rounding = "number" },
}

-- How many times `rounding` each number may move. Rounding moves a size by at most once that, and gives the two
-- sums about that deviation. Each may also move by a share of itself.
local ROUNDINGS = { size = 2, along = 6, across = 6 }
local SHARE = 2e-4

local RECORDED_DIRECTION, CHECKED_DIRECTIONS = 1, { 0, 2, 3 }

local MEASURED = { outputs = true, reconstructions = true }
local MOST_NAMED = 5

-- Those of the arm's first seed. Its test-time condition changes only what is measured.
local function take(arm, direction)
  local run = arm.runs[1]
  local given = tables.merge(arm.given, { seed = run.seed })
  local rows = native.take(given, direction)
  if not run.test_id then return rows end
  local tested = native.take(settings.for_measuring(given, arm.test), direction)
  return tables.append(tables.filter(tested, function(row) return MEASURED[row.array] end),
    tables.filter(rows, function(row) return not MEASURED[row.array] end))
end

-- Divergence is a fault of the arm. Bad input ends the command.
local function try(study, arm, direction)
  workers.fetch_data(study, { arm.runs })
  local ok, result = pcall(take, arm, direction)
  if ok then return result end
  if result.status ~= 1 then error(result, 0) end
  return nil, result.message
end

---@param study Study
---@param arms Arm[]
---@return Step[] rows, string[] faults
function steps.record(study, arms)
  local all, faults = {}, {}
  for _, arm in ipairs(arms) do
    local rows, fault = try(study, arm, RECORDED_DIRECTION)
    if fault then faults[#faults + 1] = ("%s: %s."):format(arm.name, fault) end
    for _, row in ipairs(rows or {}) do
      for key in pairs(ROUNDINGS) do row[key] = tonumber(("%.6g"):format(row[key])) end
      row.rounding = tonumber(("%.2g"):format(row.rounding))
      all[#all + 1] = tables.update(row, { scale = study.scale, arm = recorded.name(arm) })
    end
  end
  return all, faults
end

local function describe(row)
  local array = row.array:match "^(.*)%.m%d$"
  if array then return ("the gradient of %s (%s)"):format(array, row.array) end
  if MEASURED[row.array] then return "the " .. row.array .. " of test images" end
  return (row.step == 0 and "the start of " or "the update of ") .. row.array
end

-- The largest change, as a multiple of what is allowed.
local function excess_of(old, new)
  local excess = 0
  for key, times in pairs(ROUNDINGS) do
    local allowed = times * math.max(old.rounding, new.rounding) + SHARE * math.max(old.size, math.abs(old[key]))
    local change = math.abs(new[key] - old[key])
    if change > 0 then excess = math.max(excess, change / allowed) end
  end
  return excess
end

local function explain(old, new)
  if not new then return "is no longer there" end
  if not old then return "was not there" end
  local same_size = math.abs(new.size - old.size) <= 10 * SHARE * old.size
  if same_size then return "has other values" end
  return ("has the size %.4g, and had %.4g"):format(new.size, old.size)
end

---@return { step: integer, old: Step?, new: Step?, excess: number }[]
local function match(old_rows, new_rows)
  local pairings, by_key = {}, {}
  for side, rows in tables.sorted { old = old_rows, new = new_rows } do
    for _, row in ipairs(rows) do
      local key = row.step .. " " .. row.array
      if not by_key[key] then
        by_key[key] = { step = row.step, array = row.array, order = #pairings }
        pairings[#pairings + 1] = by_key[key]
      end
      by_key[key][side] = row
    end
  end
  for _, pairing in ipairs(pairings) do
    pairing.excess = pairing.old and pairing.new and excess_of(pairing.old, pairing.new) or math.huge
  end
  return pairings
end

-- The earliest step first, and in it the plainest change.
local function is_plainer(a, b)
  if a.step ~= b.step then return a.step < b.step end
  if a.excess ~= b.excess then return a.excess > b.excess end
  return a.order < b.order
end

-- Rounding may have switched a unit that the recorded direction happened to leave alone. So what seems to differ
-- is measured again in other directions, and only an array that is beyond the rounding of all of them counts.
local function find_differing(study, arm, old_rows)
  local suspects, differing
  for _, direction in ipairs(CHECKED_DIRECTIONS) do
    local new_rows, fault = try(study, arm, direction)
    if fault then return nil, fault end
    local pairings = match(old_rows, new_rows)
    differing = tables.filter(pairings, function(pairing) return pairing.excess > 1 end)
    suspects = suspects or differing
    if not differing[1] then break end
    for _, pairing in ipairs(pairings) do
      local old, new = pairing.old, pairing.new
      if old and new then old.rounding = math.max(old.rounding, new.rounding) end
    end
  end
  local confirmed = {}
  for _, pairing in ipairs(differing) do confirmed[pairing.array] = true end
  return tables.filter(suspects, function(pairing) return confirmed[pairing.array] end)
end

---@param study Study
---@param arm Arm
---@param old_rows Step[]
---@return string? # where its steps first differ from those
function steps.difference(study, arm, old_rows)
  local differing, fault = find_differing(study, arm, old_rows)
  if fault then return fault end
  table.sort(differing, is_plainer)
  local first = table.remove(differing, 1)
  if not first then return nil end
  local others = tables.map(differing, function(pairing)
    return pairing.step == first.step and pairing.array or nil
  end)
  return ("at step %d, %s %s%s"):format(first.step, describe(first.old or first.new), explain(first.old, first.new),
    others[1] and "; these differ too: " .. text.some(others, MOST_NAMED) or "")
end

return steps
