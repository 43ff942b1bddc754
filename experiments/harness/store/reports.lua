-- Which folder a report goes to. Each study file, scale and set of overrides has a report of its own.
-- RESULTS/NAME, the study's home, has that of the last `dbpc run`; the rest are in RESULTS/NAME/others.
local files = require "native.files"
local folder = require "store.folder"
local manifest = require "store.manifest"
local tables = require "tables"
local text = require "text"

local reports = {}

---@class Entry a report's folder
---@field folder string
---@field manifest Manifest?
---@field turn integer

local OTHERS, LONGEST_LABEL = "/others/", 60

local function folders_in(home)
  local others = files.is_folder(home .. OTHERS) and files.list(home .. OTHERS) or {}
  return tables.append({ home }, tables.map(others, function(name) return home .. OTHERS .. name end))
end

---@param home string
---@return Entry[] # the home's first, if it has one
function reports.entries(home)
  return tables.map(folders_in(home), function(path)
    local content = manifest.read(path)
    if not content and not (files.exists(path .. "/runs.csv") and next(folder.read(path))) then return nil end
    return { folder = path, manifest = content, turn = content and (content.turn or 1) or 0 }
  end)
end

local function latest(entries)
  local last = entries[1]
  for _, entry in ipairs(entries) do
    if entry.turn > last.turn then last = entry end
  end
  return last
end

local function is_of_file(study, entry)
  return entry.manifest and entry.manifest.file == study.file
end

-- Its file has been moved, or the results have, or it was not recorded.
local function is_orphan(study, entry)
  local file = entry.manifest and entry.manifest.file
  return entry.manifest and not (file and files.exists(study.results .. "/" .. file))
end

---What `dbpc report` goes by.
---@param study Study
---@return table<string, string>? # the command line of the file's last run
---@return table<string, table> # the data that its runs have seen
function reports.recall(study)
  local all = reports.entries(study.home)
  local own = tables.filter(all, function(entry) return is_of_file(study, entry) end)
  local orphans = tables.filter(all, function(entry) return is_orphan(study, entry) end)
  local known = tables.append(own, orphans)
  local last = latest(tables.filter(known, function(entry) return entry.turn > 0 and is_of_file(study, entry) end))
    or latest(tables.filter(known, function(entry) return entry.turn > 0 or entry.folder == study.home end))
  local data = {}
  for _, entry in ipairs(tables.append(tables.append(orphans, known), { last })) do
    tables.update(data, entry.manifest.data)
  end
  return last and last.manifest.settings, data
end

local function shares_runs(study, entry)
  local theirs = manifest.runs(entry.manifest, entry.folder)
  for name in pairs(manifest.runs(manifest.of(study, 0))) do
    if theirs[name] then return true end
  end
  return next(theirs) == nil
end

-- Such as others/full-epochs=3-1f2e3d. The digits tell apart what the words cannot.
local function folder_aside(home, file, settings)
  local overrides = tables.merge(settings)
  overrides.scale = nil
  local words = (tostring(settings.scale) .. " " .. tables.show_record(overrides)):sub(1, LONGEST_LABEL) .. " "
  return home .. OTHERS .. words:gsub("[^%w_.=]+", "-") .. files.digest(file .. manifest.text(settings)):sub(1, 6)
end

---@param at_home boolean whether a new one may take an empty home
---@return Entry own, Entry[] all
local function find(study, at_home)
  local all = reports.entries(study.home)
  local alike = tables.filter(all, function(entry)
    return entry.manifest and manifest.text(entry.manifest.settings) == manifest.text(study.typed)
  end)
  local own = tables.find(alike, function(entry) return is_of_file(study, entry) end)
    or tables.find(alike, function(entry) return is_orphan(study, entry) and shares_runs(study, entry) end)
  local vacant = at_home and not (all[1] and all[1].folder == study.home)
  return own or { folder = vacant and study.home or folder_aside(study.home, study.file, study.typed), turn = 0 }, all
end

local function is_last(entry, all)
  return entry.turn > 0 and latest(all) == entry
end

---The folder that has the study's report, if there is one.
---@param study Study
---@return string?
function reports.folder_of(study)
  local entry = find(study, false)
  return entry.manifest and entry.folder
end

---Held while folders are chosen, filled or pruned.
---@param results string
---@return userdata # for a <close> variable
function reports.lock(results)
  return files.lock(results .. "/.dbpc") -- a folder of its own, since `results` may be full of the user's files
end

local function finish_swaps(study)
  for _, path in ipairs(folders_in(study.home)) do folder.finish(path) end
end

---Records the runs that the study is about to use.
---@param study Study
---@param is_run boolean it is now the last `dbpc run`
function reports.announce(study, is_run)
  local _ <close> = reports.lock(study.results)
  finish_swaps(study)
  local entry, all = find(study, is_run)
  local turn = is_run and not is_last(entry, all) and (all[1] and latest(all).turn or 0) + 1 or entry.turn
  manifest.write(entry.folder, manifest.of(study, turn))
end

local function copy(entry, target)
  files.create_folder(target)
  folder.replace(target, folder.read(entry.folder))
  if entry.manifest then manifest.write(target, entry.manifest) end
end

-- Each report is whole in its new place before it leaves the old one, and has its manifest only while it is
-- whole. So a kill loses neither, and mixes up neither.
local function bring_home(study, entry, all)
  local resident = all[1].folder == study.home and all[1]
  if resident then
    local content = resident.manifest or { settings = { scale = "earlier" } }
    local origin = content.file or table.concat(tables.keys(manifest.runs(nil, study.home)))
    local aside = folder_aside(study.home, origin, content.settings)
    copy(resident, aside)
    os.remove(study.home .. "/" .. manifest.NAME)
    text.say("The report that was in %s is of another file, scale or overrides; it is kept in %s", study.home, aside)
  end
  copy(entry, study.home)
  os.remove(entry.folder .. "/" .. manifest.NAME)
  folder.replace(entry.folder, {})
  os.remove(entry.folder) -- only if nothing else is in it
  study.folder = study.home
end

---Sets `study.folder`, and has the report written there.
---@param study Study
---@param write fun(): string[]? gives nil if it leaves the folder as it was
---@return string[]? # what `write` gave
function reports.file_report(study, write)
  local _ <close> = reports.lock(study.results)
  finish_swaps(study)
  local entry, all = find(study, true)
  study.folder = entry.folder
  local written = write()
  if not written then return nil end
  entry.manifest = manifest.of(study, entry.turn)
  manifest.write(entry.folder, entry.manifest)
  if entry.folder ~= study.home and is_last(entry, all) then bring_home(study, entry, all) end
  return written
end

return reports
