-- What a reader must know to judge a table or a figure. Each one carries these notes, or has them beside it.
local labels = require "report.labels"
local results = require "report.results"
local tables = require "tables"
local text = require "text"

local notes = {}

local MOST_NAMES, MOST_NOTES = 4, 10

-- One note for each distinct remark, naming the arms that it is true of.
local function gathered(arms, name_of, heading, remark_of)
  local groups = tables.group(tables.filter(arms, remark_of), remark_of)
  local lines = tables.map(groups, function(group, index)
    if index > MOST_NOTES then return nil end
    local names = text.some(tables.map(group, name_of), MOST_NAMES, "; ")
    return ("%s: %s%s."):format(heading, group.key, #group < #arms and " (" .. names .. ")" or "")
  end)
  if #groups > MOST_NOTES then lines[#lines + 1] = heading .. ": further arms too; see summary.csv." end
  return lines
end

local function namer(item, arms)
  local name_of
  return function(arm)
    name_of = name_of or labels.namer(item or {}, arms)
    return name_of(arm) ~= "" and name_of(arm) or arm.name
  end
end

local function overrides_of(study)
  local changed = tables.merge(study.typed)
  changed.scale = nil
  return next(changed) and changed
end

---@param study Study
---@param arms Arm[] those that are shown
---@param item Item? with its names for them
---@return string[]
function notes.on_protocol(study, arms, item)
  local changed = overrides_of(study)
  return tables.append({ changed and ("Set on the command line: %s."):format(tables.show_record(changed)) or nil },
    gathered(arms, namer(item, arms), "Reduced", function(arm) return arm.reduction end))
end

---@param arms Arm[]
---@return string[]
function notes.on_effect(arms)
  local idle = tables.filter(arms, function(arm) return arm.same_as and arm.no_effect[1] end)
  return tables.map(tables.group(idle, function(arm) return table.concat(arm.no_effect, " and ") end), function(group)
    return ("%s %s no effect: %s has the same runs as %s%s."):format(group.key,
      group[1].no_effect[2] and "have" or "has",
      group[1].name, group[1].same_as.name,
        group[2] and (", and likewise %s"):format(text.count(#group - 1, "other arm")) or "")
  end)
end

local function early_stop(arm)
  local ends = {}
  for _, run in ipairs(arm.runs) do ends[run.values and run.epochs_done or arm.epochs] = true end
  ends = tables.keys(ends)
  return ends[1] < arm.epochs and ("after %s%s of %d epochs, with the best epoch's weights"):format(ends[1],
    ends[2] and " to " .. ends[#ends] or "", arm.epochs) or nil
end

local function unsettled(arm)
  local most = 0
  for _, measure in ipairs(arm.measures) do
    if measure.metric:find "_unconverged$" then most = math.max(most, results.estimate(arm, measure).mean or 0) end
  end
  return most > 0 and ("up to %.3g%% of images"):format(most) or nil
end

---@param study Study
---@param arms Measured[] those that are shown
---@param item Item?
---@return string[]
function notes.on(study, arms, item)
  local lines, name_of = notes.on_protocol(study, arms, item), namer(item, arms)
  tables.append(lines, gathered(arms, name_of, "Incomplete or failed", results.trouble))
  if tables.filter(arms, function(arm) return arm.counts.diverged > 0 end)[1] then
    lines[#lines + 1] = "A diverged run has no final value, so a mean beside one flatters its arm."
  end
  tables.append(lines, gathered(arms, name_of, "Stopped on validation", early_stop))
  tables.append(lines, gathered(arms, name_of, "Settling did not converge", unsettled))
  return tables.append(lines, notes.on_effect(arms))
end

---The few words that stay in a figure whose notes are beside it.
---@param study Study
---@param arms Measured[]
---@param other string?
---@return string?
function notes.mark(study, arms, other)
  local words = { other }
  for _, arm in ipairs(arms) do
    words[#words + 1] = arm.reduction and "reduced"
    words[#words + 1] = arm.counts.missing + arm.counts.diverged > 0 and "incomplete" or nil
  end
  words[#words + 1] = not words[1] and overrides_of(study) and "overridden" or nil
  return words[1] and labels.capital(table.concat(tables.unique(words), ", "))
end

---The note on ±, if any arm has an interval.
---@param arms Measured[]
---@param what string what shows the interval
---@return string[]
function notes.on_intervals(arms, what)
  local counts = {}
  for _, arm in ipairs(arms) do counts[results.seeds(arm)] = true end
  counts[0] = nil
  counts = tables.keys(counts)
  if #counts == 0 then return {} end
  if counts[#counts] == 1 then return { "One seed, so no interval." } end
  local seeds = #counts == 1 and counts[1] or counts[1] .. " to " .. counts[#counts]
  local exception = counts[1] == 1 and " (none for one seed)" or ""
  return { ("Means over %s seeds; %s the 95%% interval%s."):format(seeds, what, exception) }
end

---@param arm Measured
---@return string? # for a table's last column
function notes.brief(arm)
  local words = { arm.reduction and "reduced" }
  words[#words + 1] = results.trouble(arm, results.seeds(arm) > 0 and { "diverged", "collapsed" } or nil)
  words[#words + 1] = arm.same_as and arm.no_effect[1] and "no effect"
  return words[1] and table.concat(words, "; ")
end

return notes
