-- Training longer. A run goes on from a stored one that differs only in having fewer epochs, and which stays stored.
local files = require "native.files"
local native = require "native.settings"
local own_metrics = require "study.own_metrics"
local own_values = require "store.own_values"
local runs = require "native.runs"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local longer = {}

---@class Shorter
---@field epochs integer
---@field folder string? if the run can go on from it
---@field words string what becomes of it

-- By store, then by seed: the numbers of epochs that its runs have. Only those are worth planning.
local lengths = {}

local function add_length(by_seed, seed, epochs)
  by_seed[seed] = by_seed[seed] or {}
  by_seed[seed][epochs] = true
end

local function lengths_in(study)
  if lengths[study.store] then return lengths[study.store] end
  local by_seed, folder = {}, study.store .. "/" .. store.FOLDER
  for _, name in ipairs(files.is_folder(folder) and tables.filter(files.list(folder), store.is_name) or {}) do
    local readable, record = pcall(runs.record, folder .. "/" .. name, true)
    if readable then add_length(by_seed, record.settings.seed, record.settings.epochs) end
  end
  lengths[study.store] = by_seed
  return by_seed
end

---Tells of a run that has just been stored, so that a longer one of the same study can go on from it.
---@param study Study
---@param run Run
function longer.note(study, run)
  add_length(lengths_in(study), run.seed, run.arm.epochs)
end

local function ended_run(study, run, settings)
  local fits, facts = pcall(native.plan, settings, run.arm.inputs, { run.seed })
  for _, id in ipairs(fits and { facts.ids[1], facts.released_ids[1] } or {}) do
    local record = store.record(study, { id = id })
    if record.outcome == "done" or record.outcome == "collapsed" then
      return store.folder(study, { id = id }), record
    end
  end
end

local function obstacle(arm, folder, record)
  if record.diverged_in then return "it diverged" end
  if not files.exists(folder .. "/continuation.safetensors") then return "it has not kept the optimizer's state" end
  for _, metric in ipairs(arm.metrics) do
    if not own_metrics.ignores_epochs(metric) then return ("the metric '%s' reads epochs"):format(metric.name) end
    local measured = own_values.read(metric, folder).through or 0
    if measured < record.epochs_done then return ("its epochs lack the metric '%s'"):format(metric.name) end
  end
end

---The longest stored run that this one can go on from; or else the longest from which it cannot.
---@param study Study
---@param run Run
---@return Shorter?
function longer.find(study, run)
  local arm, unusable = run.arm, nil
  -- A run that is timed against another must do all its own training.
  if run.speed then return nil end
  local stored = tables.keys(lengths_in(study)[run.seed] or {})
  stored = tables.filter(stored, function(epochs) return epochs > 0 and epochs < arm.epochs end)
  for index = #stored, 1, -1 do
    local epochs = stored[index]
    local settings, reason = native.shortened(arm.given, epochs)
    local folder, shorter = ended_run(study, run, settings or tables.merge(arm.given, { epochs = epochs }))
    if folder then
      local name = "the stored run of " .. text.count(epochs, "epoch")
      reason = reason or obstacle(arm, folder, shorter)
      if not reason then return { epochs = epochs, folder = folder, words = "it goes on from " .. name } end
      unusable = unusable or { epochs = epochs, words = ("it cannot go on from %s: %s"):format(name, reason) }
    end
  end
  return unusable
end

return longer
