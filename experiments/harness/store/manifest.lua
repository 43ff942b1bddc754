-- study.json: whose a report's folder is, and what `dbpc report` and `dbpc runs` need to know of that study.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local formats = require "native.formats"
local store = require "store.runs"
local tables = require "tables"

local manifest = {}

---@class Manifest
---@field format integer
---@field settings table<string, string> from the command line, with the scale
---@field data table<string, table> descriptions of the data and the starting weights
---@field file string? the study's file, from the results folder. Version 0.1 wrote none of these three.
---@field turn integer? the highest marks the last `dbpc run`, and 0 what was never run
---@field runs table<string, string>? by arm: the names of its runs' folders, with spaces between

manifest.NAME = "study.json"
local FORMAT = 1
local FIELDS = {
  format = "number", settings = "table", data = "table", file = "string?", turn = "number?", runs = "table?",
}

local function parse(text)
  local content = formats.parse_json(text)
  for key, kind in pairs(FIELDS) do check.field(manifest.NAME, key, content[key], kind) end
  return content.format == FORMAT and content
end

---@param folder string
---@return Manifest?
function manifest.read(folder)
  local path = folder .. "/" .. manifest.NAME
  if not files.exists(path) then return nil end
  local ok, content = pcall(parse, files.read(path))
  if ok and content then return content end
  check.bad_input("%s is damaged, or not from this version of dbpc; move it away, which loses no run", path)
end

---@param content Manifest
---@return string
function manifest.text(content)
  return formats.to_json(content) .. "\n"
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
  return { format = FORMAT, settings = study.typed, data = study.data, file = study.file, turn = turn, runs = runs }
end

---@param folder string
---@param content Manifest
function manifest.write(folder, content)
  local path, text = folder .. "/" .. manifest.NAME, manifest.text(content)
  if files.exists(path) and files.read(path) == text then return end
  files.create_folder(folder)
  files.write(path, text)
end

---The runs that a manifest names, and those that the report in `folder` shows.
---@param content Manifest?
---@param folder string?
---@return table<string, string> # an arm's name by the name of a run's folder
function manifest.runs(content, folder)
  local arm_of = {}
  local shown = folder and folder .. "/runs.csv"
  if shown and files.exists(shown) then
    local ok, rows = pcall(function() return csv.records(csv.read(shown)) end)
    for _, row in ipairs(ok and rows or {}) do
      local name = (row.run or ""):match "^runs%-v%d+/(.+)"
      if name then arm_of[name] = row.arm or "" end
    end
  end
  for arm, names in tables.sorted(content and content.runs or {}) do
    for name in tostring(names):gmatch "%S+" do arm_of[name] = arm end
  end
  return arm_of
end

return manifest
