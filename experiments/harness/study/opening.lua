-- From a command line to a checked study.
local check = require "check"
local config = require "config"
local paths = require "store.paths"
local plan = require "study.plan"
local report = require "plots.report"
local reports = require "store.reports"
local sandbox = require "sandbox"
local script = require "study.script"
local store = require "store.runs"
local tables = require "tables"
local tuning = require "study.tuning"

local opening = {}

---@class Request what the command line said
---@field words string[]
---@field settings table<string, string>
---@field options table<string, string|boolean>

---@class Study: Source
---@field name string
---@field beside string what goes before a relative path of the script
---@field results string
---@field store string the folder that holds the runs: `results`, except when they must be trained afresh
---@field file string its path from `results`
---@field home string RESULTS/NAME
---@field folder string for its tables and figures: `home`, or a folder in it
---@field scale "quick"|"full"
---@field typed table<string, string> each key=value that shapes the results
---@field seeds integer? from the command line
---@field last_typed table<string, string>? for `report`: `typed` of the last run
---@field jobs integer? from the command line
---@field declaration Declaration
---@field arms Arm[] for `tune`, the candidates as they would run if they won
---@field lacks_arms boolean? the quick scale leaves some out
---@field contest Contest?
---@field data table<string, table> descriptions of the data sets in use
---@field remembered_data table<string, table>
---@field opened table<string, true> the run folders and weights files that it opens or starts from
---@field fetched table<string, boolean>

local MOST_JOBS = 1024

---@param what string
---@param typed string?
---@param most integer
---@return integer?
function opening.whole_number(what, typed, most)
  if typed == nil then return nil end
  local number = tostring(typed):find "^%d+$" and math.tointeger(tonumber(typed))
  if not number or number < 1 or number > most then
    check.bad_input("%s must be a whole number from 1 to %d, not '%s'", what, most, typed)
  end
  return number
end

local function apply_settings(study, settings)
  study.overrides = tables.merge(settings)
  study.scale, study.overrides.scale = settings.scale or "quick", nil
  if study.scale ~= "quick" and study.scale ~= "full" then
    check.bad_input("command line: scale is quick or full, not '%s'", study.scale)
  end
  study.seeds, study.overrides.seeds = opening.whole_number("command line: seeds", settings.seeds, 1000000), nil
  for _, key in ipairs { "name", "preset", "quick", "reduced", "test" } do
    if settings[key] then check.bad_input("command line: '%s' can only be given in the study's file", key) end
  end
  study.typed = tables.merge(settings, { scale = study.scale })
end

---Reads the study and checks all its arms. Gives nil for a script that has done its own training.
---@param request Request
---@param purpose "train"|"plan"|"report"
---@return Study?
function opening.open(request, purpose)
  local path, results = request.words[1], request.options.results or "results"
  local name = path:match "[^/]*$":gsub("%.lua$", "")
  local home = results:gsub("/+$", "") .. "/" .. name
  local study = {
    path = path, text = sandbox.read(path), name = name, results = results, store = results,
    beside = sandbox.beside(path, ""), file = paths.between(results, path), home = home, folder = home,
    data = {}, remembered_data = {}, fetched = {}, opened = {},
    jobs = opening.whole_number("--jobs", request.options.jobs, MOST_JOBS),
  }
  if name == store.FOLDER or name:find "^%.*$" then check.bad_input("a study cannot be named '%s'", name) end
  if purpose == "report" then study.last_typed, study.remembered_data = reports.recall(study) end
  apply_settings(study, next(request.settings) and request.settings or study.last_typed or {})
  study.declaration = script.load(study, purpose == "train")
  if not study.declaration then return nil end
  -- Threads and devices are no part of a run's id, so they give a report of their own only where they override an axis.
  for _, key in ipairs(config.keys_with "speed_only") do
    if not tables.find(study.declaration.arms, function(arm) return arm[key] end) then study.typed[key] = nil end
  end
  study.arms = plan.arms(study, study.declaration.arms)
  study.contest = study.declaration.tuning and tuning.plan(study)
  report.check_fields(study)
  return study
end

---@param only string? the value of `--only`
---@return fun(name: string): boolean
function opening.matcher(only)
  local patterns = {}
  for pattern in (only or "*"):gmatch "[^|]+" do
    patterns[#patterns + 1] = pattern:gsub("%p", "%%%0"):gsub("%%%*", ".*")
  end
  return function(name) return tables.find(patterns, function(pattern) return name:find(pattern) end) ~= nil end
end

---The arms that `--only` picks.
---@param arms Arm[]
---@param only string?
---@return Arm[]
function opening.chosen(arms, only)
  local matches = opening.matcher(only)
  return tables.filter(arms, function(arm) return matches(arm.name) end)
end

---Like `chosen`, for all the study's arms, where picking none is a slip.
---@param study Study
---@param only string?
---@return Arm[]
function opening.must_choose(study, only)
  local chosen = opening.chosen(study.arms, only)
  if #chosen == 0 then
    local names = tables.map(study.arms, function(arm) return arm.name end)
    check.bad_input("--only '%s' matches no arm%s", only, check.suggest(only, names))
  end
  return chosen
end

return opening
