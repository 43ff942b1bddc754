-- What a reader must know to judge a table or a figure. Each one carries these notes itself.
local results = require "report.results"
local tables = require "tables"
local text = require "text"

local notes = {}

local MOST_NAMES, MOST_NOTES = 4, 10

-- One note for each distinct remark, naming the arms that it is true of.
local function gathered(arms, heading, remark_of)
  local groups = tables.group(tables.filter(arms, remark_of), remark_of)
  local everywhere = #arms > 1 and " in each arm" or ""
  local lines = tables.map(groups, function(group, index)
    if index > MOST_NOTES then return nil end
    local names = text.some(tables.map(group, function(arm) return arm.name end), MOST_NAMES)
    return ("%s: %s%s."):format(heading, group.key, #group < #arms and " (" .. names .. ")" or everywhere)
  end)
  if #groups > MOST_NOTES then lines[#lines + 1] = heading .. ": further arms too; see summary.csv." end
  return lines
end

---@param study Study
---@param arms Arm[] those that are shown
---@return string[]
function notes.on_protocol(study, arms)
  local changed = tables.merge(study.typed)
  changed.scale = nil
  local lines = gathered(arms, "Reduced", function(arm) return arm.reduction end)
  if next(changed) then
    table.insert(lines, 1, ("Set on the command line: %s."):format(tables.show_record(changed):gsub("%c", " ")))
  end
  return lines
end

---@param study Study
---@param arms Measured[] those that are shown
---@return string[]
function notes.on(study, arms)
  local lines = tables.append(notes.on_protocol(study, arms), gathered(arms, "Incomplete or failed", results.trouble))
  if tables.filter(arms, function(arm) return arm.counts.diverged > 0 end)[1] then
    lines[#lines + 1] = "A diverged run has no final value, so a mean beside one flatters its arm."
  end
  return lines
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
  local trouble = results.trouble(arm)
  return arm.reduction and "reduced" .. (trouble and "; " .. trouble or "") or trouble
end

return notes
