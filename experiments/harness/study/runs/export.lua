-- `dbpc runs export`: a folder with a study's files and a results folder, in which `dbpc report` works.
local check = require "check"
local config = require "config"
local files = require "native.files"
local folder = require "store.folder"
local manifest = require "store.manifest"
local runs = require "native.runs"
local opening = require "study.opening"
local paths = require "store.paths"
local sandbox = require "sandbox"
local reports = require "store.reports"
local engine = require "native.settings"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local function copy(from, to)
  if not files.is_folder(from) then
    files.create_folder(to:match "^.*/")
    return files.copy(from, to)
  end
  for _, name in ipairs(files.list(from)) do copy(from .. "/" .. name, to .. "/" .. name) end
end

local function scripts_of(study)
  local scripts = tables.merge(sandbox.files_read)
  for _, ending in ipairs { ".bands.csv", ".steps.csv" } do
    local path = study.path:gsub("%.lua$", "") .. ending
    scripts[path] = files.exists(path) or nil
  end
  for _, arm in ipairs(study.arms) do
    if tostring(arm.given.rule):find "%.lua$" then scripts[arm.given.rule] = true end
  end
  return tables.keys(scripts)
end

-- A run cannot be opened without its data, which its record names by paths from the current folder.
local function data_of(run_folder)
  local settings = runs.record(run_folder, true).settings
  return tables.map(config.keys_with "of_data", function(key)
    local value = settings[key]
    local is_path = type(value) == "string" and engine.names_path(key, value)
    return is_path and value:find "^[^/]" and files.exists(value) and value:gsub("/+$", "") or nil
  end)
end

-- The files of the runs that the study opens, and the weights that it starts from. Then the data of those runs.
local function inputs_of(study)
  local inputs, data = {}, {}
  for path in tables.sorted(study.opened) do
    local is_beside = study.beside ~= "" and path:sub(1, #study.beside) == study.beside
    local is_fixed = path:find "^/" and not is_beside
    if is_fixed or not files.exists(path) then
      text.say("%s is not exported, since it is %s", path, is_fixed and "named from the root" or "gone")
    elseif files.is_folder(path) then
      local names = tables.filter(files.list(path), store.run_file)
      tables.append(inputs, tables.map(names, function(name) return path .. "/" .. name end))
      tables.append(data, data_of(path))
    else
      inputs[#inputs + 1] = path
    end
  end
  return inputs, tables.unique(data)
end

-- All keep their places relative to one another, and to the current folder if a path starts there. Gives the
-- folder that stands for the current one, and the study's path from there.
local function copy_files(study, target)
  local inputs, data = inputs_of(study)
  local from_here = tables.join(tables.keys(sandbox.files_opened), data)
  local all = tables.join(scripts_of(study), inputs, from_here)
  local root = paths.common_folder(tables.join(all, { from_here[1] and "./" }))
  for _, path in ipairs(all) do copy(path, target .. "/" .. paths.as_written(root, path)) end
  if data[1] then text.say("The export includes %s, which a run that the study opens needs.", text.some(data, 4)) end
  local here = from_here[1] and "." or root
  return paths.as_written(root, here), paths.as_written(here, study.path)
end

local function copy_runs(study, target, with_weights)
  local count = 0
  for name in tables.sorted(manifest.runs(manifest.of(study, 1))) do
    local path = ("/%s/%s/"):format(store.FOLDER, name)
    for _, file in ipairs(files.list(study.results .. path)) do
      local kind = store.run_file(file)
      if kind and (with_weights or not kind.holds_weights) then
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
  local base, script = copy_files(study, draft.path)
  local results = ("%s/%s/results"):format(draft.path, base)
  local count = copy_runs(study, results, request.options.weights)
  if count == 0 then check.bad_input("%s holds no run of %s", study.results, study.path) end
  local home, report = results .. "/" .. study.name, reports.find(study)
  manifest.write(home, tables.merge(manifest.of(study, 1), { file = "../" .. script }))
  if report then folder.replace(home, folder.read(report.folder)) end
  files.rename(draft.path, out)
  print(("Exported %s to %s. %s, this makes the report: dbpc report %s"):format(
    text.count(count, "run"), out, base == "" and "There" or "In its folder " .. base, text.for_shell(script)))
end
