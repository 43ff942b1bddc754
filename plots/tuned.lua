-- What a `tune` searched and what it chose, as its tables and figures tell it.
local check = require "check"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local metrics = require "plots.metrics"
local planned = require "store.planned"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local tuned = {}

-- Such a setting only follows the axes that its function reads.
local function is_derived(group, axis)
  local derive = group[1].declared[axis]
  return type(derive) == "function" and not tables.find(group, function(arm) return arm.declared[axis] ~= derive end)
end

---The axes along which one contest searched.
---@param group Arm[]
---@return string[]
function tuned.searched(group)
  return tables.filter(fields.axes(group), function(axis)
    local having = tables.filter(group, function(arm) return planned.field(arm, axis) ~= nil end)
    return fields.group(having, axis)[2] and not is_derived(group, axis)
  end)
end

-- Zero ends a range of rates or penalties, so nothing is left to try below it.
local function edge_of(winner, group, axis)
  local value = planned.field(winner, axis)
  local values = tables.map(group, function(arm) return planned.field(arm, axis) end)
  if #tables.filter(values, function(each) return type(each) == "number" end) < #values then return nil end
  table.sort(values)
  if value == values[#values] then return "highest" end
  return value == values[1] and value ~= 0 and "lowest" or nil
end

---@class Chosen
---@field axis string
---@field edge "lowest"|"highest"? if no candidate lies beyond it

---The values that a contest chose for an arm: its winner, or that winner's final runs.
---@param arm Arm
---@return Chosen[]
function tuned.choices(arm)
  local contest = arm.study.contest
  local winner = contest and tables.find(contest.winners, function(each) return each.declared == arm.declared end)
  if not winner then return {} end
  local group = tables.find(contest.groups, function(group)
    return tables.find(group, function(each) return each == winner end)
  end)
  return tables.map(tuned.searched(group), function(axis)
    return planned.field(winner, axis) ~= nil and { axis = axis, edge = edge_of(winner, group, axis) } or nil
  end)
end

---@param item Item
---@param arm Arm
---@param chosen Chosen
---@return string # such as "η_w = 0.01, the highest tried"
function tuned.describe(item, arm, chosen)
  return labels.describe(item, arm, chosen.axis) .. (chosen.edge and (", the %s tried"):format(chosen.edge) or "")
end

---@param edge string
---@return string
function tuned.warning(edge)
  return ("At the edge of its grid: the %s value tried. A better one may lie beyond it."):format(edge)
end

---The measure by which trials are scored; none for a function.
---@param study Study
---@return Measure?
function tuned.measure(study)
  local score = study.declaration.tuning.score
  return type(score) == "string" and store.measure("validation", metrics.parse(score)) or nil
end

---Why a candidate dropped out with no score, if it did.
---@param arm Arm
---@return "diverged"|"had no finite score"|nil
function tuned.failure(arm)
  local study = arm.study
  local rung = tables.find(study.contest.rungs, function(rung) return study.contest.scores[arm][rung] == -math.huge end)
  if not rung then return nil end
  local diverged = tables.find(arm.runs, function(run) return store.record(study, run).outcome == "diverged" end)
  return diverged and "diverged" or "had no finite score"
end

---@param item Item of the trials
function tuned.check_split(item)
  if item.split and item.split ~= "validation" then check.bad_input "trials are scored on the validation split" end
end

---@param contest Contest
---@param rung integer
---@return string
function tuned.rung_title(contest, rung)
  local shorter = tables.find(contest.candidates, function(arm) return arm.epochs < rung end)
  return ("Epoch %d%s"):format(rung, shorter and ", or its last" or "")
end

local function span_of(list, count_of, noun)
  local counts = tables.map(list, count_of)
  table.sort(counts)
  return (counts[1] < counts[#counts] and text.grouped(counts[1]) .. " to " or "") .. text.count(counts[#counts], noun)
end

---How much the trials saw.
---@param candidates Arm[]
---@return string
function tuned.note_on_trials(candidates)
  return ("Trials trained on %s for up to %s, with %s, and were scored on %s."):format(
    span_of(candidates, function(arm) return arm.train_images end, "image"),
    span_of(candidates, function(arm) return arm.epochs end, "epoch"),
    span_of(candidates, function(arm) return #arm.runs end, "seed"),
    span_of(candidates, function(arm) return planned.field(arm, "validation") end, "held-out image"))
end

---For a table of the winners.
---@param study Study
---@return string[]
function tuned.notes(study)
  local contest = study.contest
  if not contest then return {} end
  return { ("Each winner was chosen from %s. %s"):format(
    span_of(contest.groups, function(group) return #group end, "candidate"), tuned.note_on_trials(contest.candidates)) }
end

return tuned
