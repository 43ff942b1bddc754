-- All that the harness knows of what released versions stored. Nothing here changes a file: each function gives
-- what today's version would have written. engine/run/released.c has the ids of those versions.
local csv = require "csv"
local files = require "native.files"
local native = require "native.runs"
local planned = require "store.planned"
local store = require "store.runs"
local tables = require "tables"

local migration = {}

---@class Contents what a store holds
---@field ids table<string, true> as `store.short` gives them
---@field rules string[] a path of each different rule in Lua

---@type table<Study, Contents>
local contents = setmetatable({}, { __mode = "k" })

local function contents_of(study)
  if contents[study] then return contents[study] end
  local found, seen, path_of_runs = { ids = {}, rules = {} }, {}, study.store .. "/" .. store.FOLDER
  for _, name in ipairs(tables.filter(files.list(path_of_runs), store.is_name)) do
    local path = ("%s/%s/rule.lua"):format(path_of_runs, name)
    local source = files.exists(path) and files.read(path)
    if source and not seen[source] then seen[source], found.rules[#found.rules + 1] = true, path end
    found.ids[store.short(name)] = true
  end
  contents[study] = found
  return found
end

-- `given` are settings that compute what the arm's do.
local function adopt(study, arm, given, facts, identify)
  local stored, tested = contents_of(study).ids, nil
  for index, run in ipairs(arm.runs) do
    local released = facts.released_ids[index]
    if not stored[store.short(run.id)] and stored[store.short(released)] then
      tested = tested or run.test_id and identify(tables.merge(given, arm.test))
      run.current = { id = run.id, test_id = run.test_id }
      run.rule = given.rule -- a worker needs the very text that gave the id
      run.id, run.test_id = released, run.test_id and tested.released_ids[index]
    end
  end
end

---Gives an arm's runs the ids that a release gave them, where only those are stored. A release told rules in Lua
---apart by their comments too, and let trials test on MNIST's first 32 images, which have no 8.
---@param study Study
---@param arm Arm
---@param facts Facts of `arm.given`
---@param identify fun(given: Settings): Facts for the same seeds
function migration.find_runs(study, arm, facts, identify)
  arm.released_id = facts.released_ids[1]
  if not study.store or arm.released_id == facts.ids[1] then return end
  adopt(study, arm, arm.given, facts, identify)
  local function is_lacking(run) return not contents_of(study).ids[store.short(run.id)] end
  if not tostring(arm.given.rule):find "%.lua$" then return end
  for _, rule in ipairs(contents_of(study).rules) do
    if not tables.find(arm.runs, is_lacking) then return end
    local given = tables.merge(arm.given, { rule = rule })
    local fits, theirs = pcall(identify, given)
    if fits and theirs.ids[1] == facts.ids[1] then adopt(study, arm, given, theirs, identify) end
  end
end

---Undoes `find_runs`, for a run that is to be trained into another store.
---@param run Run
function migration.forget(run)
  tables.update(run, run.current).rule = nil
end

-- The first release wrote no files for these figures.
local function lacks_newer_figure(study, run)
  for _, item in ipairs(study.declaration.report) do
    if (item.verb == "confusion" or item.verb == "filters") and planned.draws(run.arm)[item.verb] then
      local folder, is_tested = store.folder(study, run), run.test_id and item.verb == "confusion"
      local newer = is_tested and store.condition_path(study, run):gsub("csv$", "json")
        or ("%s/%s.csv"):format(folder, item.verb)
      if not files.exists(newer) then return true end
    end
  end
  return false
end

-- Released versions measured a condition on the test split alone.
local function lacks_validation(study, run)
  local validates = run.test_id and tables.find(planned.splits(run.arm), function(split) return split ~= "test" end)
  if not validates then return false end
  local first = native.metrics(store.condition_path(study, run))[1]
  return first ~= nil and first.split == "test"
end

---Whether a finished run lacks what a worker now measures, and can get it from its weights with no training.
---@param study Study
---@param run Run
---@return boolean
function migration.lacks_measurements(study, run)
  local has_weights = files.exists(store.folder(study, run) .. "/weights.safetensors")
  return has_weights and (lacks_newer_figure(study, run) or lacks_validation(study, run))
end

local function rows_shown(folder)
  local ok, rows = pcall(function() return csv.records(csv.read(folder .. "/runs.csv")) end)
  return ok and rows or nil
end

local FORMAT_1_ENDINGS = { csv = true, md = true, tex = true, gp = true, png = true, svg = true, pdf = true }

---A report's index of format 1 has names alone, which always include the two records.
---@param folder string
---@param index string
---@return string? # the lines of format 2 after the heading; nil if the index is not of format 1
function migration.index(folder, index)
  local names, lines = {}, {}
  for name in index:gmatch "[^\n]+" do
    if not FORMAT_1_ENDINGS[name:match "^[%w_][%w_.-]*%.(%l+)$"] then return nil end
    names[name] = true
  end
  if not (names["runs.csv"] and names["summary.csv"]) then return nil end
  for name in tables.sorted(names) do
    local path = folder .. "/" .. name
    local is_file = files.exists(path) and not files.is_folder(path)
    if is_file then lines[#lines + 1] = ("%s  %s\n"):format(files.digest(files.read(path, math.maxinteger)), name) end
  end
  local rows = rows_shown(folder)
  local ids = tables.map(rows or {}, function(row)
    return row.outcome ~= "missing" and (row.run or ""):match "/(%x+)" or nil
  end)
  return table.concat(lines) .. (rows and ("## runs: %s\n"):format(table.concat(tables.unique(ids), " ")) or "")
end

---The first release wrote no `file`, `turn` or `runs`. Only its report says which runs it used, less a tune's trials.
---@param folder string
---@param content table as study.json has it
---@return Manifest
function migration.manifest(folder, content)
  if content.runs then return content end
  local unlisted = not rows_shown(folder) and "runs" or files.exists(folder .. "/tuning.csv") and "trials" or nil
  return tables.merge({ turn = 1, runs = {}, unlisted = unlisted }, content)
end

return migration
