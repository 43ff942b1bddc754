-- Arms whose results only repeat another's, so that what differs between the two has no effect.
local metrics = require "plots.metrics"
local planned = require "store.planned"
local results = require "store.results"
local tables = require "tables"

-- Accuracies alone can agree by chance, and so can networks that learnt nothing. A loss or a layer's value is finer.
local function numbers_of(arm)
  local is_fine = tables.find(arm.measures, function(measure)
    return measure.layer or metrics.unit(arm, measure.metric)
  end)
  local has_learnt = arm.counts.done == #arm.runs and arm.epochs > 0
  if not (is_fine and has_learnt) or arm.runs[1].speed then return nil end
  local numbers = {}
  for _, run in ipairs(arm.runs) do
    numbers[#numbers + 1] = run.seed .. ":" .. run.epochs_done
    for _, measure in ipairs(arm.measures) do
      local is_cost = metrics.about(measure.metric, arm.study).cost
      if not is_cost then numbers[#numbers + 1] = results.value(run, measure) or "none" end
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

---Gives such an arm its `original`, the first of its like, and `without_effect`, the fields in which they differ. The
---plan knows some before training; others show only in their numbers, such as a setting that a rule forgets to read.
---@param arms Measured[]
return function(arms)
  local first_with = {}
  for _, arm in ipairs(arms) do
    local numbers = numbers_of(arm) or arm
    first_with[numbers] = first_with[numbers] or arm
    if arm.duplicate_of then
      arm.original, arm.without_effect = arm.duplicate_of.original or arm.duplicate_of, arm.ineffective
    elseif first_with[numbers] ~= arm then
      arm.original, arm.without_effect = first_with[numbers], differences(arm, first_with[numbers])
    end
  end
end
