-- Arms whose results only repeat another's, so that what differs between the two has no effect.
local planned = require "store.planned"
local results = require "store.results"
local tables = require "tables"

local COSTS = { seconds = true, operations = true }

-- Accuracies alone can agree by chance, and so can networks that learnt nothing.
local function numbers_of(arm)
  local is_fine = tables.find(arm.measures, function(measure) return measure.metric == "loss" or measure.layer end)
  if not is_fine or arm.counts.done < #arm.runs or arm.epochs == 0 or arm.runs[1].speed then return nil end
  local numbers = {}
  for _, run in ipairs(arm.runs) do
    numbers[#numbers + 1] = run.seed .. ":" .. run.epochs_done
    for _, measure in ipairs(arm.measures) do
      numbers[#numbers + 1] = not COSTS[measure.metric] and (results.value(run, measure) or "none") or nil
    end
  end
  return table.concat(numbers, " ")
end

local function differences(arm, other)
  local own, others = planned.values(arm), planned.values(other)
  return tables.filter(tables.keys(own), function(key)
    return others[key] ~= nil and tables.show(own[key]) ~= tables.show(others[key])
  end)
end

---Gives such an arm `repeats`, the first of its like, and `idle`, the fields in which they differ. The plan knows
---some before training; others show only in their numbers, such as a setting that a rule forgets to read.
---@param arms Measured[]
return function(arms)
  local first_with = {}
  for _, arm in ipairs(arms) do
    local numbers = numbers_of(arm) or arm
    first_with[numbers] = first_with[numbers] or arm
    if arm.same_as then
      arm.repeats, arm.idle = arm.same_as.repeats or arm.same_as, arm.no_effect
    elseif first_with[numbers] ~= arm then
      arm.repeats, arm.idle = first_with[numbers], differences(arm, first_with[numbers])
    end
  end
end
