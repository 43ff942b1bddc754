-- What a reader must know to judge a table or a figure. Each one carries these notes, or has them beside it.
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local metrics = require "plots.metrics"
local planned = require "store.planned"
local results = require "store.results"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local notes = {}

local MOST_NAMES, MOST_REMARKS = 4, 10

notes.ON_CORE_SECONDS = "Core-seconds: processor time of training (wall time by threads for a run that did not \z
  record it), on whatever machine trained each run."

-- Some of the arms, by the values of one field if that says just which they are, and else by their names.
local function naming(item, some, all)
  local telling, is_among = labels.telling(all), {}
  for _, arm in ipairs(some) do is_among[arm] = true end
  local function is_mixed(group)
    return tables.find(group, function(arm) return is_among[arm] ~= is_among[group[1]] end)
  end
  local field = tables.find(telling, function(field) return not tables.find(fields.group(all, field), is_mixed) end)
  local function name_of(arm)
    local name = labels.arm(item, arm, field and { field } or telling)
    return name ~= "" and name or arm.name
  end
  local is_anothers = {}
  for _, arm in ipairs(all) do is_anothers[name_of(arm)] = is_anothers[name_of(arm)] or not is_among[arm] end
  -- Arms in different panels may have been given one label.
  local names = tables.map(some, function(arm)
    if not is_anothers[name_of(arm)] then return name_of(arm) end
    return item.panels and name_of(arm) .. ", " .. labels.describe(item, arm, item.panels) or arm.name
  end)
  return text.some(tables.unique(names), MOST_NAMES, "; ")
end

-- One note with each distinct remark, and the arms that it is true of.
local function gathered(item, arms, heading, remark_of, of_all)
  local groups = tables.group(tables.filter(arms, remark_of), remark_of)
  local remarks = tables.map({ table.unpack(groups, 1, math.min(#groups, MOST_REMARKS)) }, function(group)
    return group.key .. (#group < #arms and " (" .. naming(item or { study = arms[1].study }, group, arms) .. ")" or "")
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
  local duplicates = tables.filter(arms, function(arm) return arm.original and arm.without_effect[1] end)
  local alike = tables.group(duplicates, function(arm) return table.concat(arm.without_effect, " and ") end)
  return tables.map(alike, function(group)
    local arm, others = group[1], group[2] and ", and likewise " .. text.count(#group - 1, "other arm") or ""
    local verb = arm.without_effect[2] and "have" or "has"
    return ("%s %s no effect: '%s' has the same %s as '%s'%s."):format(group.key, verb, arm.name,
      arm.duplicate_of and "runs" or "numbers", arm.original.name, others)
  end)
end

local function seeds_so_far(arm)
  return arm.counts.missing > 0 and ("%d of %s"):format(#arm.runs - arm.counts.missing, text.count(#arm.runs, "seed"))
    or nil
end

local function failures(arm)
  return results.trouble(arm, { "diverged", "collapsed" })
end

local function span_of(runs, key)
  local values = tables.map(runs, function(run) return run[key] end)
  table.sort(values)
  return values[1] .. (values[#values] > values[1] and " to " .. values[#values] or "")
end

local function early_stop(arm)
  local ended = tables.filter(arm.runs, function(run) return run.values end)
  if not tables.find(ended, function(run) return run.final_epoch < arm.epochs end) then return nil end
  return ("after %s of %d epochs, and final figures are those of the best epoch, %s"):format(
    span_of(ended, "epochs_done"), arm.epochs, span_of(ended, "final_epoch"))
end

local function late_divergence(arm)
  local diverged = tables.filter(arm.runs, function(run) return run.values and run.diverged_in end)
  return diverged[1] and ("%d of %s"):format(#diverged, text.count(#arm.runs, "run"))
end

-- A run may lack a value that its arm should have, as where a metric of the study's own gave none.
local function gaps_of(arm, measures)
  local seeds, is_due = results.seeds(arm), nil
  local gaps = tables.map(measures, function(measure)
    local count = results.estimate(arm, measure).count
    if count == seeds then return nil end
    is_due = is_due or metrics.due(arm)
    if count == 0 and (not is_due[measure] or metrics.about(measure.metric, arm.study).may_be_void) then return nil end
    local name = store.spec(measure.metric, measure.layer)
    return ("%s has a value in %d of %s"):format(name, count, text.count(seeds, "run"))
  end)
  return gaps[1] and text.some(tables.unique(gaps), MOST_NAMES)
end

-- Of the metrics with this warning, the one that any run of the arm had most of at any epoch, and how much.
local function worst_of(arm, warning)
  local most, worst = 0, nil
  for _, measure in ipairs(arm.measures) do
    local about = metrics.about(measure.metric, arm.study)
    for _, run in ipairs(about.warning == warning and arm.runs or {}) do
      for _, value in pairs(results.history(run.values, measure)) do
        if value > most then most, worst = value, about end
      end
    end
  end
  return worst, most
end

-- A warning may end in advice, which is for the terminal of the run.
local function on_warnings(item, arms)
  local remarks = {}
  for _, warning in ipairs(metrics.WARNINGS) do
    tables.append(remarks, gathered(item, arms, warning:match "^[^:]*", function(arm)
      local about, most = worst_of(arm, warning)
      local shown = most < 100 and ("%.3g"):format(most) or text.grouped(most)
      return about and ("%s up to %s%s"):format(about.label, shown, about.unit)
    end))
  end
  return remarks
end

local function fewer_images(arm, measures)
  local limits = tables.map(measures, function(measure)
    return results.estimate(arm, measure).mean and metrics.limit(arm, measure)
  end)
  return limits[1] and "the first " .. text.grouped(limits[1])
end

-- What a loss is, for instance, which its heading cannot say.
local function on_units(item, arms)
  local names = tables.unique(tables.map(item and item.measures or {}, function(measure) return measure.metric end))
  return tables.map(names, function(name)
    local units, label = metrics.units(arms, name), metrics.about(name).label
    if units[2] then
      return ("The %s is %s, by the arm; these are never compared."):format(label, table.concat(units, " or "))
    end
    return units[1] and ("The %s is %s."):format(label, units[1])
  end)
end

---Arms that name only their rules may also differ in their loss, which the reader would put down to the rules.
---@param item Item?
---@param arms Arm[]
---@return string[]
function notes.on_default_outputs(item, arms)
  local function output_of(arm)
    return not (arm.declared.preset or arm.given.output) and planned.settings(arm).output or nil
  end
  local groups = tables.group(tables.filter(arms, output_of), output_of)
  local remarks = tables.map(groups, function(group)
    local rules = tables.map(group, function(arm)
      return labels.describe(item or { study = arm.study }, arm, "rule")
    end)
    return ("%s (%s)"):format(group.key, text.some(tables.unique(rules), MOST_NAMES, "; "))
  end)
  return { groups[2] and ("The rules differ in their default output: %s."):format(table.concat(remarks, "; ")) }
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
    gathered(item, arms, "Diverged after the best epoch", late_divergence),
    on_warnings(item, arms),
    gathered(item, arms, "Reconstructions are scored on fewer images", function(arm)
      return fewer_images(arm, item and item.measures or arm.measures)
    end),
    on_units(item, arms),
    notes.on_default_outputs(item, arms),
    notes.on_effect(arms))
end

---What trivial answers score in the measure, for each group of arms that agrees in it.
---@param item Item
---@param arms Measured[]
---@param measure Measure
---@return string[]
function notes.on_floors(item, arms, measure)
  local format = metrics.format(item, measure, {})
  return tables.map(metrics.floors(measure, arms), function(floor)
    local having = tables.filter(arms, function(arm) return results.estimate(arm, floor).mean end)
    local groups = tables.group(having, function(arm) return format:format(results.estimate(arm, floor).mean) end)
    local scores = tables.map(groups, function(group)
      return group.key .. (groups[2] and " (" .. naming(item, group, having) .. ")" or "")
    end)
    return scores[1] and ("%s scores %s in %s."):format(labels.capital(metrics.about(floor.metric).floor_of),
      table.concat(scores, ", "), metrics.heading(item, measure))
  end)
end

---For numbers from epochs before the last.
---@param arms Arm[]
---@param measure Measure
---@return string[]
function notes.on_previews(arms, measure)
  local previews = tables.map(arms, function(arm)
    if not metrics.about(measure.metric, arm.study).reconstruction then return nil end
    local settings = planned.settings(arm)
    local images = metrics.limit(arm, measure) or measure.split == "test" and arm.test_images or settings.validation
    return 0 < settings.preview and settings.preview < images and text.grouped(settings.preview) or nil
  end)
  return { previews[1] and ("Epochs before the last score only the first %s images."):format(
    table.concat(tables.unique(previews), " or ")) }
end

---How many images the arms trained on and were tested on.
---@param item Item
---@param arms Arm[]
---@return string[]
function notes.on_images(item, arms)
  return gathered(item, arms, "Images", function(arm)
    return ("%s for training, %s for testing"):format(text.grouped(arm.train_images), text.grouped(arm.test_images))
  end)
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
---@param spread string? what it is, if no interval
---@param most_seeds integer? that count
---@return string[]
function notes.on_intervals(arms, what, spread, most_seeds)
  local counts = {}
  for _, arm in ipairs(arms) do counts[math.min(results.seeds(arm), most_seeds or math.maxinteger)] = true end
  counts[0] = nil
  counts = tables.keys(counts)
  if #counts == 0 then return {} end
  if counts[#counts] == 1 then return { "One seed, so no interval." } end
  local seeds = #counts == 1 and counts[1] or counts[1] .. " to " .. counts[#counts]
  local exception = counts[1] == 1 and " (none for one seed)" or ""
  return { ("Means over %s seeds; %s %s%s."):format(seeds, what, spread or "the 95% interval", exception) }
end

---@param arm Measured
---@return string? # for a table's last column
function notes.brief(arm)
  local words = { arm.reduction and "reduced" }
  words[#words + 1] = (results.seeds(arm) > 0 and failures or results.trouble)(arm)
  for _, warning in ipairs(metrics.WARNINGS) do
    words[#words + 1] = worst_of(arm, warning) and (warning:match "^[^:]*":gsub("^%u%l", string.lower))
  end
  words[#words + 1] = arm.original and arm.without_effect[1] and "no effect"
  return words[1] and table.concat(words, "; ")
end

return notes
