-- The runs that all studies under one results folder share: RESULTS/runs-v1/ID is a run's folder.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local runs = require "native.runs"

local store = {}

-- The name carries the version of this layout, so that another layout can never be misread.
store.FOLDER = "runs-v1"

---@param id string
---@return string
function store.short(id)
  return id:sub(1, 16)
end

---The name of the run's folder. Runs that differ only in how fast they are computed have one id, and are kept apart.
---@param run Run
---@return string
function store.name(run)
  return store.short(run.id) .. (run.speed and "-" .. run.speed or "")
end

---@param run Run
---@return string # its folder, from the results folder
function store.path(run)
  return store.FOLDER .. "/" .. store.name(run)
end

---@param study Study
---@param run Run
---@return string
function store.folder(study, run)
  return study.store .. "/" .. store.path(run)
end

---Where the metrics of the run's test-time condition go.
---@param study Study
---@param run Run
---@return string
function store.condition_path(study, run)
  return ("%s/test-%s.csv"):format(store.folder(study, run), store.short(run.test_id))
end

---@class Record
---@field outcome "missing"|"running"|"done"|"diverged"|"collapsed"
---@field epochs_done integer
---@field seconds number?
---@field train_seconds number?
---@field threads integer?

local MISSING = { outcome = "missing", epochs_done = 0 }

---How far the run's training has got.
---@param study Study
---@param run Run
---@return Record
function store.record(study, run)
  local folder = store.folder(study, run)
  if not files.exists(folder .. "/run.json") then return MISSING end
  local record = runs.record(folder)
  if record.id ~= run.id then check.bad_input("%s holds another run than its name says; move it away", folder) end
  return record
end

---Whether the store has all that is wanted of the run: its end, or else its first `last_epoch` epochs.
---@param study Study
---@param run Run
---@param last_epoch integer?
---@return boolean, Record
function store.has(study, run, last_epoch)
  local record = store.record(study, run)
  if record.outcome == "missing" or record.outcome == "running" then
    return last_epoch ~= nil and last_epoch < run.arm.epochs and record.epochs_done >= last_epoch, record
  end
  return not run.test_id or record.outcome == "diverged" or files.exists(store.condition_path(study, run)), record
end

---@class Measure
---@field split string
---@field metric string
---@field layer integer?

local measures = {}

---There is one table for each measure, so it can serve as a key.
---@param split string
---@param metric string
---@param layer integer|string?
---@return Measure
function store.measure(split, metric, layer)
  local key = split .. " " .. metric .. " " .. (layer or "")
  measures[key] = measures[key] or { split = split, metric = metric, layer = math.tointeger(tonumber(layer or "")) }
  return measures[key]
end

---@alias Values table<Measure, table<integer, number>> by measure, then by epoch

---@param study Study
---@param run Run
---@param epochs_done integer from the run's record, which is written after its metrics
---@param may_have_diverged boolean
---@return Values? # nil if that epoch has no measurements, as when they stopped being finite
function store.values(study, run, epochs_done, may_have_diverged)
  local path = run.test_id and store.condition_path(study, run) or store.folder(study, run) .. "/metrics.csv"
  local rows, header = csv.read(path)
  local values, reached = {}, false
  local sound = table.concat(header, ",") == "epoch,split,metric,layer,value"
  for _, row in ipairs(sound and rows or {}) do
    local epoch = run.test_id and epochs_done or math.tointeger(tonumber(row[1]))
    local measure, value = store.measure(row[2], row[3], row[4]), tonumber(row[5])
    -- A probe may have no value, such as the angle of a gradient that is zero.
    sound = sound and epoch and (value or row[5]:find "^%-?nan$" or row[5]:find "^%-?inf$")
    if not sound then break end
    values[measure] = values[measure] or {}
    values[measure][epoch] = value
    reached = reached or (epoch == epochs_done and row[2] ~= "train")
  end
  if not sound or not (reached or may_have_diverged) then
    check.bad_input("%s is damaged; remove its folder to have the run trained again", path)
  end
  return reached and values or nil
end

return store
