-- `dbpc runs prune`: lists the runs that no study uses, and with --delete removes them. In doubt, a run stays.
local catalogue = require "study.runs.catalogue"
local check = require "check"
local files = require "native.files"
local listing = require "study.runs.listing"
local manifest = require "store.manifest"
local opening = require "study.opening"
local reports = require "store.reports"
local sandbox = require "sandbox"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local function mark(used, names)
  for _, name in ipairs(names or {}) do used[name] = true end
end

local function recorded_in(uses)
  local used = {}
  for _, use in ipairs(uses) do
    if use.unlisted == "runs" then
      check.bad_input("%s does not say which runs it uses; `dbpc report` on that study records them", use.folder)
    end
    tables.update(used, use.arms)
    mark(used, use.opened)
  end
  return used
end

-- A study's file may have changed since its runs were recorded.
local function add_planned(used, results, use)
  local path = use.file and results .. "/" .. use.file
  if not (path and files.exists(path)) then return end
  local request = { words = { path }, settings = use.settings, options = { results = results } }
  local study = check.within(("%s may need further runs. Mend its study, or remove that folder"):format(use.folder),
    opening.open, request, "report")
  local planned = manifest.of(study, 0)
  tables.update(used, manifest.runs(planned))
  mark(used, planned.opened)
  mark(used, manifest.runs_behind(tables.keys(sandbox.files_opened)))
end

local function reason_to_keep(run, has_unlisted_trials)
  if files.is_locked(run.folder) then return "is training" end
  if not run.record then return "has no readable run.json" end
  if has_unlisted_trials and run.record.settings.validation ~= 0 then
    return "may be a trial of an older tune (`dbpc report` on that study records its runs)"
  end
  for _, name in ipairs(files.list(run.folder)) do
    local is_own = store.run_file(name) or name == ".lock" or name == "retrained" or name:find "%.partial%-[%x-]+$"
    if not is_own then return ("holds %s, which is not dbpc's"):format(name) end
  end
end

local function bytes_in(path)
  local bytes = files.is_folder(path) and 0 or files.size(path)
  for _, name in ipairs(files.list(path)) do bytes = bytes + bytes_in(path .. "/" .. name) end
  return bytes
end

local function unused_runs(results, names)
  local uses = catalogue.uses(results)
  local used = recorded_in(uses)
  local has_unlisted_trials = tables.find(uses, function(use) return use.unlisted == "trials" end)
  if not tables.find(names, function(name) return not used[name] end) then return {} end
  for _, use in ipairs(uses) do add_planned(used, results, use) end
  for _, name in ipairs(names) do
    local record = used[name] and catalogue.run(results, name).record
    if record then mark(used, manifest.runs_behind { record.settings.init_from }) end
  end
  local kept = {}
  local unused = tables.map(names, function(name)
    if used[name] then return nil end
    local run = catalogue.run(results, name)
    local reason = reason_to_keep(run, has_unlisted_trials)
    kept[#kept + 1] = reason and { name = name, reason = reason }
    return not reason and run or nil
  end)
  for _, alike in ipairs(tables.group(kept, function(run) return run.reason end)) do
    text.say("Kept, as it %s: %s", alike.key, text.some(tables.map(alike, function(run) return run.name end), 4))
  end
  return unused
end

---@param request Request
return function(request)
  local results = request.options.results
  local names, runs = catalogue.names(results), results .. "/" .. store.FOLDER
  if files.absolute(runs) ~= files.absolute(results):gsub("/$", "") .. "/" .. store.FOLDER then
    check.bad_input("%s is a link, so studies elsewhere may use its runs", runs)
  end
  local _ <close> = request.options.delete and reports.lock(results)
  local unused, bytes = unused_runs(results, names), 0
  if not unused[1] then
    return print(("Nothing to prune in %s. Removing a study's folder gives up its runs."):format(results))
  end
  for _, run in ipairs(unused) do bytes = bytes + bytes_in(run.folder) end
  local amount = ("%s of %s, %.1f MB"):format(text.grouped(#unused), text.count(#names, "run"), bytes / 1e6)
  listing.print(("No study in %s uses these"):format(results), tables.map(unused, listing.row))
  if not request.options.delete then return print(amount .. ". Nothing was deleted; --delete does that.") end
  io.stdout:flush()
  local _ <close> = files.lock(runs) -- which also clears away what a killed prune left
  for _, run in ipairs(unused) do
    local leaving = files.temporary(run.folder) -- a run is whole or absent
    files.rename(run.folder, leaving)
    files.remove_folder(leaving)
  end
  print(("Deleted %s."):format(amount))
end
