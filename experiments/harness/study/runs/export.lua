-- `dbpc runs export`: a folder with a study's files and a results folder, in which `dbpc report` works.
local check = require "check"
local files = require "native.files"
local folder = require "store.folder"
local manifest = require "store.manifest"
local opening = require "study.opening"
local paths = require "store.paths"
local sandbox = require "sandbox"
local reports = require "store.reports"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local function copy(from, to)
  files.create_folder(to:match "^.*/")
  files.copy(from, to)
end

-- The scripts, and the files that they open, keep their places relative to one another. Gives the study's new path.
local function copy_scripts(study, target)
  local scripts = tables.merge(sandbox.files_read, sandbox.files_opened)
  local bands = study.path:gsub("%.lua$", "") .. ".bands.csv"
  scripts[bands] = files.exists(bands) or nil
  for _, arm in ipairs(study.arms) do
    if tostring(arm.given.rule):find "%.lua$" then scripts[arm.given.rule] = true end
  end
  scripts = tables.keys(scripts)
  local root = paths.common_folder(tables.join(scripts, { next(sandbox.files_opened) and "./" or nil }))
  for _, script in ipairs(scripts) do copy(script, target .. "/" .. paths.between(root, script)) end
  return paths.between(root, study.path)
end

local function copy_runs(study, target, with_weights)
  local count = 0
  for name in tables.sorted(manifest.runs(manifest.of(study, 1))) do
    local path = ("/%s/%s/"):format(store.FOLDER, name)
    for _, file in ipairs(files.list(study.results .. path)) do
      if store.is_run_file(file) and (with_weights or not file:find "%.safetensors$") then
        copy(study.results .. path .. file, target .. path .. file)
      end
      count = count + (file == "run.json" and 1 or 0)
    end
  end
  return count
end

---@param request Request
return function(request)
  local out = (request.options.out or check.bad_input "say where to export to: --out DIR"):gsub("(.)/+$", "%1")
  if files.exists(out) and (not files.is_folder(out) or files.list(out)[1] or out:find "%f[^/\0]%.$") then
    check.bad_input("%s is in use; export needs a new folder", out)
  end
  local study = opening.open(request, "report")
  local draft <close> = folder.draft(out:match "^(.*)/" or ".")
  local results = draft.path .. "/results"
  local count = copy_runs(study, results, request.options.weights)
  if count == 0 then check.bad_input("%s holds no run of %s", study.results, study.path) end
  local script, home, report = copy_scripts(study, draft.path), results .. "/" .. study.name, reports.folder_of(study)
  manifest.write(home, tables.merge(manifest.of(study, 1), { file = "../" .. script }))
  if report then folder.replace(home, folder.read(report)) end
  files.rename(draft.path, out)
  print(("Exported %s to %s. There, this makes the report: dbpc report %s"):format(
    text.count(count, "run"), out, text.for_shell(script)))
end
