-- Reads a study's file, in the vocabulary that docs/studies.md describes.
local arms = require "study.arms"
local check = require "check"
local config = require "config"
local fingerprint = require "study.fingerprint"
local inputs = require "study.inputs"
local native = require "native.settings"
local own_metrics = require "study.own_metrics"
local presets = require "presets"
local published = require "plots.published"
local rates = require "rates"
local report = require "plots.report"
local runs = require "native.runs"
local sandbox = require "sandbox"
local tables = require "tables"
local text = require "text"

local script = {}

---@class Declaration what `study` or `tune` returns
---@field base Settings with the study's `seeds` and `quick` in it
---@field arms Settings[]
---@field test Settings[]? the test-time conditions
---@field metrics OwnMetric[]
---@field report Item[]
---@field bands table
---@field title string?
---@field tuning Tuning?

local Declaration = {}

local study_fields = {
  title = "string?", base = "table?", arms = "table?", seeds = "count|list?", quick = "table?", test = "table?",
  metrics = "table?", report = "list?", bands = "table?",
}

local tune_fields = {
  validation = "count?", trial = "table?", rungs = "list?", keep = "number|function?", score = "string|function?",
  by = "string|list?",
}

local function declare(fields)
  if fields.title and not text.is_label(fields.title) then check.reject("title must be %s", text.LABEL_RULE) end
  if fields.base and fields.base[1] ~= nil then check.reject "base must be one table of settings, not a list" end
  local base = presets.as_changes(fields.base or {})
  local only_arm = { name = base.name or base.preset and arms.name_from(arms.parts(arms.from(base)), base) or "base" }
  local items = report.check_items(fields.report)
  return setmetatable({
    title = fields.title,
    base = arms.overlay(base, { seeds = fields.seeds, quick = fields.quick }),
    arms = arms.list(fields.arms or only_arm),
    test = fields.test and arms.list(fields.test),
    metrics = own_metrics.declare(fields.metrics),
    report = items,
    bands = check.fields("bands", fields.bands or {}, { metrics = "list?", seeds = "count?", width = "number?" }),
  }, Declaration)
end

local function study(fields)
  return declare(check.fields("study", fields, study_fields))
end

local function tune(fields)
  local search_only = type(fields) == "table" and fields.seeds == 0
  if search_only then fields = tables.merge(fields, { seeds = 1 }) end
  local declaration = declare(check.fields("tune", fields, tables.merge(study_fields, tune_fields)))
  for index, epoch in ipairs(fields.rungs or {}) do
    if type(epoch) ~= "number" or not math.tointeger(epoch) or epoch <= (fields.rungs[index - 1] or 0) then
      check.reject "tune's rungs must be rising epochs, such as { 1, 3 }"
    end
  end
  declaration.tuning = { search_only = search_only }
  for key in pairs(tune_fields) do declaration.tuning[key] = fields[key] end
  return declaration
end

local function quoted(method, data, metric, layer)
  local quotes = check.within(check.caller(), published.of, method, data)
  return published.value(quotes, metric, layer) or check.reject("no %s is quoted for '%s'", metric, method)
end

---@class ScriptSource: Source
---@field scale string
---@field opened table<string, true> gets the run folders and weights files that the script opens or starts from
---@field quiet boolean?

-- A metric may use such a run, and its id must then follow the run's weights, settings and data.
local function remember(source, run)
  local reader = { path = source.path, text = source.text, overrides = {}, data = {}, remembered_data = {} }
  fingerprint.runs[run] = function() return inputs.identify(reader, run:settings(), 1).ids[1] end
  return run
end

-- A metric's stored value must follow from its code. So a run that it trains reads no file, and takes no overrides.
local function create_for_metric(source, settings)
  local given = config.of_run(tables.merge(source, { overrides = {} }), settings)
  for key in tables.sorted(config.PATHS) do
    if native.names_path(key, given[key]) then sandbox.check_reading(given[key]) end
  end
  return runs.create(given)
end

---Runs the file. One that drives its own runs through `create` or `open` need not return a study.
---@param study_source ScriptSource
---@param may_train boolean
---@return Declaration?
function script.load(study_source, may_train)
  local created = false
  local function create(settings)
    if type(settings) ~= "table" then check.reject "create takes a table of settings" end
    if sandbox.is_sealed() then return create_for_metric(study_source, settings) end
    if not may_train then check.reject "create trains at once, so only a plain `dbpc run` can run this script" end
    created = true
    return runs.create(config.of_run(study_source, settings))
  end
  local function open(folder, changes)
    if type(folder) ~= "string" or type(changes or {}) ~= "table" then
      check.reject "write open(folder) or open(folder, { key = value, ... })"
    end
    sandbox.check_reading(folder)
    created, folder = may_train, sandbox.beside(study_source.path, folder)
    study_source.opened[folder] = true
    local given = config.complete(study_source, tables.merge(changes))
    -- A study's device is for its workers: every process reads the script, also on a login node.
    for _, key in ipairs(config.keys_with "of_machine") do given[key] = (changes or {})[key] end
    inputs.note_start(study_source, given)
    return remember(study_source, check.within(check.caller(), runs.open, folder, given))
  end
  local vocabulary = tables.merge(arms.verbs, report.verbs, rates, {
    preset = presets.get, study = study, tune = tune, create = create, open = open, published = quoted,
    scale = study_source.scale, print = study_source.quiet and function() end or nil,
  })
  local returned = sandbox.run(study_source.text, study_source.path, vocabulary)
  if getmetatable(returned) == Declaration then
    own_metrics.identify(returned.metrics)
    return returned
  end
  if not created then
    check.bad_input("%s must end with `return study { ... }`; plain settings are for `dbpc train`", study_source.path)
  end
end

return script
