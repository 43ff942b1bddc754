-- study.json: whose a report's folder is, and what `dbpc report` and `dbpc runs` need to know of that study.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local folder = require "store.folder"
local formats = require "native.formats"
local migration = require "store.migration"
local store = require "store.runs"
local tables = require "tables"

local manifest = {}

---@class Manifest
---@field format integer
---@field settings table<string, string> from the command line, with the scale
---@field data table<string, table> descriptions of the data and the starting weights
---@field file string? the study's file, from the results folder
---@field turn integer the highest marks the last `dbpc run`, and 0 what was never run
---@field runs table<string, string> by arm: the names of its runs' folders, with spaces between
---@field opened string[]? the stored runs that it opens or starts from, by name
---@field unlisted "runs"|"trials"? what it may use besides

manifest.NAME = "study.json"
local FORMAT = 1
local FIELDS = {
  format = "number", settings = "table", data = "table", file = "string?", turn = "number?", runs = "table?",
  opened = "list?", unlisted = "string?",
}

local function parse(text)
  local content = formats.parse_json(text)
  for key, kind in pairs(FIELDS) do check.field(manifest.NAME, key, content[key], kind) end
  return content.format == FORMAT and content
end

---@param path string a folder
---@return Manifest? # one without settings, for a report that has lost its own
function manifest.read(path)
  local file = path .. "/" .. manifest.NAME
  if not files.exists(file) then
    local has_report = files.exists(path .. "/runs.csv") and next(folder.read(path))
    return has_report and migration.manifest(path, { format = FORMAT, settings = {}, data = {}, turn = 0 }) or nil
  end
  local ok, content = pcall(parse, files.read(file))
  if ok and content then return migration.manifest(path, content) end
  check.bad_input("%s is damaged, or not from this version of dbpc; move it away, which loses no run", file)
end

---@param content table
---@return string
function manifest.text(content)
  return formats.to_json(content) .. "\n"
end

---The stored runs that these paths lead into, by name, whatever links lie on the way.
---@param paths string[]
---@return string[]
function manifest.runs_behind(paths)
  local names = {}
  for _, path in ipairs(paths) do
    local real = files.exists(path) and files.absolute(path) or ""
    tables.append(names, tables.filter({ real:match "^.*/runs%-v%d+/([^/]+)" }, store.is_name))
    for part in path:gmatch "[^/]+" do names[#names + 1] = store.is_name(part) and part or nil end
  end
  return tables.unique(names)
end

---@param study Study
---@param turn integer
---@return Manifest
function manifest.of(study, turn)
  local runs = {}
  local function add(arms, prefix)
    for _, arm in ipairs(arms) do runs[prefix .. arm.name] = table.concat(tables.map(arm.runs, store.name), " ") end
  end
  add(study.arms, "")
  add(study.contest and study.contest.candidates or {}, "trial of ")
  local opened = manifest.runs_behind(tables.keys(study.opened))
  return {
    format = FORMAT, settings = study.typed, data = study.data, file = study.file, turn = turn, runs = runs,
    opened = opened[1] and opened,
  }
end

---@param path string a folder
---@param content Manifest
function manifest.write(path, content)
  local stored = {}
  for key in pairs(FIELDS) do stored[key] = content[key] end
  local file, text = path .. "/" .. manifest.NAME, manifest.text(stored)
  if files.exists(file) and files.read(file) == text then return end
  files.create_folder(path)
  files.write(file, text)
end

---The runs that a manifest names, and those that the report in `path` shows.
---@param content Manifest
---@param path string?
---@return table<string, string> # an arm's name by the name of a run's folder
function manifest.runs(content, path)
  local arm_of = {}
  local shown = path and path .. "/runs.csv"
  if shown and files.exists(shown) then
    local ok, rows = pcall(function() return csv.records(csv.read(shown)) end)
    for _, row in ipairs(ok and rows or {}) do
      local name = (row.run or ""):match "^runs%-v%d+/(.+)"
      if name then arm_of[name] = row.arm or "" end
    end
  end
  for arm, names in tables.sorted(content.runs) do
    for name in tostring(names):gmatch "%S+" do arm_of[name] = arm end
  end
  return arm_of
end

return manifest
