-- Which folder a report goes to. Each study file, scale and set of overrides has a report of its own.
-- RESULTS/NAME, the study's home, has that of the last `dbpc run`; the rest are in RESULTS/NAME/others.
local files = require "native.files"
local folder = require "store.folder"
local manifest = require "store.manifest"
local tables = require "tables"
local text = require "text"

local reports = {}

---@class Report: Manifest
---@field folder string

local OTHERS, LONGEST_LABEL = "/others/", 60

---@param home string
---@return Report[] # the one of the last `dbpc run` first
function reports.list(home)
  local others = files.is_folder(home .. OTHERS) and files.list(home .. OTHERS) or {}
  local paths = tables.join({ home }, tables.map(others, function(name) return home .. OTHERS .. name end))
  local found = tables.map(paths, function(path)
    local content = manifest.read(path)
    return content and tables.update(content, { folder = path })
  end)
  table.sort(found, function(a, b) return a.turn > b.turn or a.turn == b.turn and a.folder < b.folder end)
  return found
end

-- The reports of the study's file, and then those that may be: their file has moved, or the results have.
local function candidates(study, all)
  local function is_orphan(report)
    return report.settings.scale and not (report.file and files.exists(study.results .. "/" .. report.file))
  end
  return tables.append(tables.filter(all, function(report) return report.file == study.file end),
    tables.filter(all, is_orphan))
end

---What `dbpc report` goes by.
---@param study Study
---@return table<string, string>? # the command line of the file's last run
---@return table<string, table> # the data that its runs have seen
function reports.recall(study)
  local known, data = candidates(study, reports.list(study.home)), {}
  for _, report in ipairs(known) do data = tables.merge(report.data, data) end
  local last = tables.find(known, function(report) return report.turn > 0 end)
    or tables.find(known, function(report) return report.folder == study.home end)
  return last and last.settings, data
end

local function shares_runs(study, report)
  local theirs = manifest.runs(report, report.folder)
  local ours = tables.keys(manifest.runs(manifest.of(study, 0)))
  return not next(theirs) or tables.find(ours, function(name) return theirs[name] end)
end

---The study's own report, if there is one.
---@param study Study
---@param all Report[]?
---@return Report?
function reports.find(study, all)
  return tables.find(candidates(study, all or reports.list(study.home)), function(report)
    local same_command = tables.show_record(report.settings) == tables.show_record(study.typed)
    return same_command and (report.file == study.file or shares_runs(study, report))
  end)
end

-- Such as others/full-epochs=3-1f2e3d. The digits tell apart what the words cannot.
local function folder_aside(home, origin, settings)
  local overrides = tables.merge(settings)
  overrides.scale = nil
  local words = ((settings.scale or "earlier") .. " " .. tables.show_record(overrides)):sub(1, LONGEST_LABEL) .. " "
  return home .. OTHERS .. words:gsub("[^%w_.=]+", "-") .. files.digest(origin .. manifest.text(settings)):sub(1, 6)
end

-- Gives the study's report, which may be a new one, the report in its home, and the last run's turn.
local function survey(study, may_take_home)
  local all = reports.list(study.home)
  local resident = tables.find(all, function(report) return report.folder == study.home end)
  local path = may_take_home and not resident and study.home or folder_aside(study.home, study.file, study.typed)
  return reports.find(study, all) or { folder = path, turn = 0 }, resident, all[1] and all[1].turn or 0
end

---Held while folders are chosen, filled or pruned.
---@param results string
---@return userdata # for a <close> variable
function reports.lock(results)
  return files.lock(results .. "/.dbpc") -- a folder of its own, since `results` may be full of the user's files
end

---Records the runs that the study is about to use.
---@param study Study
---@param is_run boolean it is now the last `dbpc run`
function reports.announce(study, is_run)
  local _ <close> = reports.lock(study.results)
  local own, _, last_turn = survey(study, is_run)
  local stays = not is_run or own.turn > 0 and own.turn == last_turn
  manifest.write(own.folder, manifest.of(study, stays and own.turn or last_turn + 1))
end

-- A report is whole in its new place before it leaves the old one, so a kill cannot lose it.
local function move(report, target)
  folder.replace(target, folder.read(report.folder))
  manifest.write(target, report)
  os.remove(report.folder .. "/" .. manifest.NAME)
  folder.clear(report.folder)
end

---Sets `study.folder`, and has the report written there. That of the last run then moves to the study's home.
---@param study Study
---@param write fun(): string[]? gives nil if it leaves the folder as it was
---@return string[]? # what `write` gave
function reports.file_report(study, write)
  local _ <close> = reports.lock(study.results)
  local own, resident, last_turn = survey(study, true)
  study.folder = own.folder
  local written = write()
  if not written then return nil end
  own = tables.update(manifest.of(study, own.turn), { folder = own.folder })
  manifest.write(own.folder, own)
  if own.folder == study.home or own.turn == 0 or own.turn < last_turn then return written end
  if resident then
    local origin = resident.file or table.concat(tables.keys(manifest.runs(resident, study.home)))
    local aside = folder_aside(study.home, origin, resident.settings)
    move(resident, aside)
    text.say("The report that was in %s is of another file, scale or overrides; it is kept in %s", study.home, aside)
  end
  move(own, study.home)
  study.folder = study.home
  return written
end

return reports
