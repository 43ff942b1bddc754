-- Whether a new report may take the old one's place: an unfinished one never does if anything would be lost.
local folder = require "store.folder"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local replacement = {}

-- A report's index ends with the runs and test-time conditions that it shows, and with this if a tune is undecided.
local UNDECIDED = "## undecided\n"

local function shown_in(page)
  local shown = {}
  for _, arm in ipairs(page.arms) do
    for _, run in ipairs(tables.filter(arm.runs, function(run) return run.outcome ~= "missing" end)) do
      shown[store.short(run.id)], shown[store.short(run.test_id or run.id)] = true, true
    end
  end
  return shown
end

local function what_would_be_lost(page, shown, is_undecided)
  local is_unfinished = is_undecided or tables.find(page.arms, function(arm) return arm.counts.missing > 0 end)
  if is_unfinished and next(page.old) then
    local index, lost = page.old[folder.INDEX] or "", 0
    local before = index:match "## runs:([^\n]*)"
    for id in (before or ""):gmatch "%x+" do lost = lost + (shown[id] and 0 or 1) end
    if lost > 0 then return ("it has %s that this one lacks"):format(text.count(lost, "result")) end
    if not before or is_undecided and not index:find(UNDECIDED) then return "this one is unfinished" end
  end
  for name, why in tables.sorted(page.lacking) do
    if page.old[name .. ".png"] then return why end
  end
end

---Writes the report into its study's folder, or else into that folder's `unfinished`.
---@param page Page
---@return boolean # whether it is now the folder's report
function replacement.put(page)
  local path, aside = page.study.folder, page.study.folder .. "/unfinished"
  local shown, is_undecided = shown_in(page), page.study.contest and page.study.contest.waiting[1]
  local runs = table.concat(tables.keys(shown), " ")
  page:write(folder.INDEX, ("## runs: %s\n%s"):format(runs, is_undecided and UNDECIDED or ""))
  local loss = what_would_be_lost(page, shown, is_undecided)
  if loss then
    if next(shown) then folder.replace(aside, page.files) end
    print(("The report in %s stays, since %s.%s"):format(path, loss, next(shown) and " This one is in " .. aside or ""))
    return false
  end
  folder.replace(path, page.files)
  folder.clear(aside)
  return true
end

return replacement
