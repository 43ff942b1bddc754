-- What a results folder holds: its runs, and the studies that use them.
local check = require "check"
local files = require "native.files"
local manifest = require "store.manifest"
local native = require "native.runs"
local reports = require "store.reports"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local catalogue = {}

---@class Stored
---@field name string
---@field folder string
---@field record Record? nil if it is damaged

---@param results string
---@return string[] # the names of the runs' folders
function catalogue.names(results)
  if not files.is_folder(results .. "/" .. store.FOLDER) then
    check.bad_input("%s holds no runs; --results DIR names another folder", results)
  end
  return tables.filter(files.list(results .. "/" .. store.FOLDER), store.is_name)
end

---@param results string
---@param name string
---@return Stored
function catalogue.run(results, name)
  local folder = ("%s/%s/%s"):format(results, store.FOLDER, name)
  local ok, record = pcall(native.record, folder, true)
  return { name = name, folder = folder, record = ok and record or nil }
end

---@class Use: Report
---@field study string
---@field arms table<string, string> by the name of a run's folder

---@param results string
---@param lenient boolean? a folder that cannot be read is mentioned, and left out
---@return Use[]
function catalogue.uses(results, lenient)
  local uses = {}
  for _, name in ipairs(files.list(results)) do
    local ok, found = pcall(reports.list, results .. "/" .. name)
    if not ok and not lenient then error(found, 0) end
    if not ok then text.say("%s", found.message) end
    for _, report in ipairs(ok and found or {}) do
      uses[#uses + 1] = tables.merge(report, { study = name, arms = manifest.runs(report, report.folder) })
    end
  end
  return uses
end

---The measurements of the run's latest epoch, or of the best if it stopped early, in the file's order.
---@param run Stored
---@return { split: string, metric: string, layer: integer?, value: number? }[]? # nil if they are damaged
function catalogue.latest_metrics(run)
  local path = run.folder .. "/metrics.csv"
  if run.record.epochs_done == 0 and not files.exists(path) then return {} end
  local ok, rows = pcall(native.metrics, path)
  local epoch = run.record.final_epoch or run.record.epochs_done
  return ok and tables.filter(rows, function(row) return row.epoch == epoch end) or nil
end

return catalogue
