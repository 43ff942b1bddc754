-- The runs that all studies under one results folder share: RESULTS/runs-v1/ID is a run's folder.
local check = require "check"
local files = require "native.files"
local formats = require "native.formats"
local metrics = require "native.metrics"
local own_values = require "store.own_values"
local runs = require "native.runs"
local settings = require "native.settings"
local tables = require "tables"

local store = {}

-- The name carries the version of this layout, so that another layout can never be misread.
store.FOLDER = "runs-v1"

local ID_DIGITS = 16

---@param id string
---@return string
function store.short(id)
  return id:sub(1, ID_DIGITS)
end

---The name of the run's folder. Runs that differ only in how fast they are computed have one id, and are kept apart.
---@param run Run
---@return string
function store.name(run)
  return store.short(run.id) .. (run.speed and "-" .. run.speed or "")
end

---@param name string
---@return boolean # whether `store.name` could have given it
function store.is_name(name)
  local id, rest = name:match "^(%x+)(.*)"
  return id ~= nil and #id == ID_DIGITS and (rest == "" or rest:find "^%-" ~= nil) and not rest:find "%.partial%-"
end

-- The engine's row for each file of a run, by its name. A test-time condition's own end in such a name too.
local RUN_FILES = {}
for _, row in ipairs(settings.run_files()) do RUN_FILES[row.name] = row end

---@param name string
---@return { holds_weights: boolean? }? # nil unless dbpc gives that name to a file of a run
function store.run_file(name)
  local id = ("%x"):rep(ID_DIGITS)
  local ending = name:match("^test%-" .. id .. "%.(.+)")
  local is_condition = ending == "csv" or ending == "json" or (RUN_FILES[ending] or {}).of_condition
  local is_own_metric = name:find("^metric%-" .. id .. "[-%x]*%.json$")
  return (is_condition or is_own_metric) and {} or RUN_FILES[name]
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

---@class Record a run.json; docs/runs.md has all its keys
---@field outcome "missing"|"running"|"done"|"diverged"|"collapsed"
---@field epochs_done integer
---@field final_epoch integer? the best, if the run stopped early and kept that epoch's weights
---@field metric_rows integer?
---@field seconds number?
---@field train_seconds number?
---@field core_seconds number? older records lack it
---@field threads integer?
---@field kernels string?
---@field chance number? the accuracy of always guessing the commonest class

local MISSING = { outcome = "missing", epochs_done = 0 }

-- By folder. The record of a run that has ended never changes, and a study asks for it several times.
local ended = {}

---How far the run's training has got: its record, less the settings.
---@param study Study
---@param run Run
---@return Record
function store.record(study, run)
  local folder = store.folder(study, run)
  if not ended[folder] and not files.exists(folder .. "/run.json") then return MISSING end
  local record = ended[folder] or runs.record(folder)
  -- A release's folder that had no record yet gets today's id in it.
  if record.id ~= run.id and record.id ~= (run.current or run).id then
    check.bad_input("%s holds another run than its name says; move it away", folder)
  end
  ended[folder] = record.outcome ~= "running" and record or nil
  return record
end

---For a run that went through epochs before the study had a metric that it now needs of them.
---@param study Study
---@param run Run
---@param last_epoch integer? a contest's rung
---@return integer? lacking the last such epoch
---@return integer? measured the epochs before the first
function store.unmeasured(study, run, last_epoch)
  if run.test_id or not run.arm.metrics[1] then return nil end
  local record = store.record(study, run)
  local needed = record.outcome ~= "diverged" and math.min(last_epoch or math.huge, record.epochs_done) or 0
  local measured = own_values.history(run.arm.metrics, store.folder(study, run), last_epoch ~= nil)
  if measured < needed then return needed, measured end
end

---Whether the store has all that is wanted of the run: its end, or else its first `last_epoch` epochs.
---@param study Study
---@param run Run
---@param last_epoch integer?
---@return boolean, Record
function store.has(study, run, last_epoch)
  local record = store.record(study, run)
  if store.unmeasured(study, run, last_epoch) then return false, record end
  if record.outcome == "missing" or record.outcome == "running" then
    return last_epoch ~= nil and last_epoch < run.arm.epochs and record.epochs_done >= last_epoch, record
  end
  if record.outcome == "diverged" then return true, record end
  return (not run.test_id or files.exists(store.condition_path(study, run)))
    and own_values.has(run.arm.metrics, store.folder(study, run), run.test_id), record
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

---@param metric string
---@param layer any
---@return string # as a study writes it, such as "psnr:2"
function store.spec(metric, layer)
  return layer and metric .. ":" .. tables.show(layer) or metric
end

---@alias Values table<Measure, table<integer, number>> by measure, then by epoch

local function values_of(rows, only_epoch)
  local values = {}
  for _, row in ipairs(rows) do
    local measure = store.measure(row.split, row.metric, row.layer)
    values[measure] = values[measure] or {}
    values[measure][only_epoch or row.epoch] = row.value
  end
  return values
end

-- Other rows of the training split are written before an epoch can be known to have diverged.
local function is_result(row)
  return row.split ~= "train" or (metrics.describe(row.metric) or {}).at_the_end
end

-- With `skip`, a sound run may have no results but a study's own metrics. Its record then vouches for its rows.
local function measures_nothing(study, run, may_have_diverged)
  if not run.test_id then return not may_have_diverged and store.record(study, run).metric_rows ~= nil end
  local record = store.condition_path(study, run):gsub("csv$", "json")
  return files.exists(record) and formats.parse_json(files.read(record)).diverged == false
end

---@param study Study
---@param run Run
---@param epoch integer the one whose values are final, by the run's record, which is written after its metrics
---@param may_have_diverged boolean
---@return Values? # nil if that epoch has no measurements, as when they stopped being finite
function store.values(study, run, epoch, may_have_diverged)
  local path = run.test_id and store.condition_path(study, run) or store.folder(study, run) .. "/metrics.csv"
  local rows = runs.metrics(path)
  local has_results = tables.find(rows, function(row) return is_result(row) and (run.test_id or row.epoch == epoch) end)
  if has_results or measures_nothing(study, run, may_have_diverged) then
    local built_in = own_values.unhidden(study.declaration.metrics, rows)
    local own = own_values.rows(run.arm.metrics, store.folder(study, run), run.test_id)
    return values_of(tables.append(built_in, own), run.test_id and epoch)
  end
  if may_have_diverged then return nil end
  check.bad_input("%s is damaged; remove its folder to have the run trained again", path)
end

---What a run with `measure_every` measured on the way.
---@param study Study
---@param run Run
---@return Values? # by measure, then by batch
function store.batch_values(study, run)
  local path = store.folder(study, run) .. "/batches.csv"
  return files.exists(path) and values_of(own_values.unhidden(study.declaration.metrics, runs.metrics(path))) or nil
end

---@param record table
---@return boolean
function store.used_gpu(record)
  return (record.kernels or ""):find "cuda" ~= nil
end

---@param record table
---@return number? # the processor time that its training took, unless a GPU did that
function store.core_seconds(record)
  if not record.train_seconds or store.used_gpu(record) then return nil end
  return record.core_seconds or record.train_seconds * (record.threads or 1)
end

return store
