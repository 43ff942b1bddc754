-- What a reader must know to judge a table or a figure. Each one carries these notes, or has them beside it.
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local planned = require "store.planned"
local results = require "store.results"
local tables = require "tables"
local text = require "text"

local notes = {}

local MOST_NAMES, MOST_REMARKS = 4, 10

-- Some of the arms, by the values of one field if that says just which they are, and else by their names.
local function naming(item, some, all)
  local telling, is_among = labels.telling(all), {}
  for _, arm in ipairs(some) do is_among[arm] = true end
  local function is_mixed(group)
    return tables.find(group, function(arm) return is_among[arm] ~= is_among[group[1]] end)
  end
  local field = tables.find(telling, function(field) return not tables.find(fields.group(all, field), is_mixed) end)
  local names = tables.map(some, function(arm)
    local name = labels.arm(item, arm, field and { field } or telling)
    return name ~= "" and name or arm.name
  end)
  return text.some(tables.unique(names), MOST_NAMES, "; ")
end

-- One note with each distinct remark, and the arms that it is true of.
local function gathered(item, arms, heading, remark_of, of_all)
  local groups = tables.group(tables.filter(arms, remark_of), remark_of)
  local remarks = tables.map({ table.unpack(groups, 1, math.min(#groups, MOST_REMARKS)) }, function(group)
    return group.key .. (#group < #arms and " (" .. naming(item or {}, group, arms) .. ")" or "")
  end)
  remarks[#remarks + 1] = #groups > MOST_REMARKS and "further arms too, as in summary.csv" or nil
  remarks = tables.join({ of_all }, remarks)
  return { remarks[1] and ("%s: %s."):format(heading, table.concat(remarks, "; ")) }
end

-- The cuts that all the arms share are named once.
local function on_reductions(item, arms)
  local counts = {}
  local function cuts_of(arm, shared)
    local cuts = {}
    for cut in ((arm.reduction or "") .. ", "):gmatch "(%d.-), " do
      cuts[#cuts + 1] = (shared == nil or shared == (counts[cut] == #arms)) and cut or nil
    end
    return cuts
  end
  local function spelt(cuts) return cuts[1] and table.concat(cuts, ", ") end
  for _, arm in ipairs(arms) do
    for _, cut in ipairs(cuts_of(arm)) do counts[cut] = (counts[cut] or 0) + 1 end
  end
  local of_all = arms[1] and spelt(cuts_of(arms[1], true))
  return gathered(item, arms, "Reduced", function(arm) return spelt(cuts_of(arm, false)) end, of_all)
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
    on_reductions(item, arms))
end

---@param arms Arm[]
---@return string[]
function notes.on_effect(arms)
  local idle = tables.filter(arms, function(arm) return arm.repeats and arm.idle[1] end)
  return tables.map(tables.group(idle, function(arm) return table.concat(arm.idle, " and ") end), function(group)
    local arm, others = group[1], group[2] and ", and likewise " .. text.count(#group - 1, "other arm") or ""
    return ("%s %s no effect: '%s' has the same %s as '%s'%s."):format(group.key,
      arm.idle[2] and "have" or "has", arm.name, arm.same_as and "runs" or "numbers", arm.repeats.name, others)
  end)
end

local function seeds_so_far(arm)
  return arm.counts.missing > 0 and ("%d of %s"):format(#arm.runs - arm.counts.missing, text.count(#arm.runs, "seed"))
    or nil
end

local function failures(arm)
  return results.trouble(arm, { "diverged", "collapsed" })
end

local function early_stop(arm)
  local ends = {}
  for _, run in ipairs(arm.runs) do ends[run.values and run.epochs_done or arm.epochs] = true end
  ends = tables.keys(ends)
  return ends[1] < arm.epochs and ("after %s%s of %d epochs, with the best epoch's weights"):format(ends[1],
    ends[2] and " to " .. ends[#ends] or "", arm.epochs) or nil
end

-- A run may lack a value that its arm should have, as where a metric of the study's own gave none.
local function gaps_of(arm, measures)
  local gaps = tables.map(measures, function(measure)
    local count, seeds = results.estimate(arm, measure).count, results.seeds(arm)
    local is_due = count < seeds and (count > 0 or tables.find(planned.measures(arm), function(due)
      return due.metric == measure.metric and due.layer == measure.layer and due.split == measure.split
    end))
    local name = measure.metric .. (measure.layer and ":" .. measure.layer or "")
    return is_due and ("%s has a value in %d of %s"):format(name, count, text.count(seeds, "run")) or nil
  end)
  return gaps[1] and text.some(tables.unique(gaps), MOST_NAMES)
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
---@param counts_seeds boolean? whether the table itself says how many seeds each arm has
---@return string[]
function notes.on(study, arms, item, counts_seeds)
  local flattered = tables.find(arms, function(arm) return arm.counts.diverged > 0 end)
  return tables.join(
    notes.on_protocol(study, arms, item),
    gathered(item, counts_seeds and {} or arms, "Incomplete", seeds_so_far),
    gathered(item, arms, "Failed", failures),
    { flattered and "A diverged run has no final value, so a mean beside one flatters its arm." },
    gathered(item, arms, "Gaps", function(arm) return gaps_of(arm, item and item.measures or {}) end),
    gathered(item, arms, "Stopped on validation", early_stop),
    gathered(item, arms, "Settling did not converge", unsettled),
    notes.on_effect(arms))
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
  words[#words + 1] = (results.seeds(arm) > 0 and failures or results.trouble)(arm)
  words[#words + 1] = arm.repeats and arm.idle[1] and "no effect"
  return words[1] and table.concat(words, "; ")
end

return notes
