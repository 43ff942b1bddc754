-- Whether a new report may take the old one's place: an unfinished one never does if anything would be lost.
local csv = require "csv"
local files = require "native.files"
local folder = require "store.folder"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local replacement = {}

local ASIDE = "unfinished"

-- The runs and test-time conditions that have ended, and whether any has not.
local function runs_of(page)
  local ended, contest = {}, page.study.contest
  local unfinished = contest and contest.waiting[1] ~= nil
  for _, arm in ipairs(page.arms) do
    unfinished = unfinished or arm.counts.missing > 0
    for _, run in ipairs(arm.runs) do
      if run.outcome ~= "missing" then
        ended[store.short(run.id)], ended[store.short(run.test_id or run.id)] = true, true
      end
    end
  end
  return ended, unfinished
end

-- Those of the old report, or nil if there is one and it no longer says. Format 1 has them in runs.csv alone.
local function old_runs_of(old)
  local listed = (old[folder.INDEX] or ""):match "## runs:(.*)" or (old["files.dbpc.txt"] or ""):match "## runs:(.*)"
  if not listed and not old["runs.csv"] then return not next(old) and {} or nil end
  local ids = {}
  for id in (listed or ""):gmatch "%x+" do ids[#ids + 1] = id end
  for _, row in ipairs(not listed and csv.records(csv.parse(old["runs.csv"], "runs.csv")) or {}) do
    ids[#ids + 1] = row.outcome ~= "missing" and row.run and row.run:match "/(%x+)" or nil
  end
  return tables.unique(ids)
end

local function what_would_be_lost(page, ended, unfinished)
  if unfinished then
    local before, contest = old_runs_of(page.old), page.study.contest
    local lost = tables.filter(before or {}, function(id) return not ended[id] end)
    if lost[1] then return ("it has %s that this one lacks"):format(text.count(#lost, "result")) end
    local was_decided = contest and contest.waiting[1] and (page.old["tuning.md"] or ""):find "| winner |"
    if not before or was_decided then return "this one is unfinished" end
  end
  for name, why in tables.sorted(page.lacking) do
    if page.old[name .. ".png"] then return why end
  end
end

---Writes the report into its study's folder, or else aside.
---@param page Page
---@return boolean # whether it is now the folder's report
function replacement.put(page)
  local path, aside = page.study.folder, page.study.folder .. "/" .. ASIDE
  local ended, unfinished = runs_of(page)
  page:write(folder.INDEX, ("## runs: %s\n"):format(table.concat(tables.keys(ended), " ")))
  local loss = what_would_be_lost(page, ended, unfinished)
  if loss then
    if next(ended) then folder.replace(aside, page.files) end
    print(("The report in %s stays, since %s.%s"):format(path, loss, next(ended) and " This one is in " .. aside or ""))
    return false
  end
  folder.replace(path, page.files)
  if files.is_folder(aside) and next(folder.read(aside)) then
    folder.replace(aside, {})
    os.remove(aside) -- only if it is empty
  end
  return true
end

return replacement
