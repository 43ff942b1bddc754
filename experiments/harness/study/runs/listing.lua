-- A table of stored runs.
local catalogue = require "study.runs.catalogue"
local files = require "native.files"
local table_text = require "plots.text.table_text"
local tables = require "tables"

local listing = {}

local LONGEST_LAYERS = 70

local COLUMNS = {
  { key = "run", title = "Run" },
  { key = "study", title = "Study", optional = true },
  { key = "arm", title = "Arm" },
  { key = "seed", title = "Seed", format = "%d" },
  { key = "date", title = "Date (UTC)" },
  { key = "outcome", title = "Outcome" },
  { key = "epochs", title = "Epochs" },
  { key = "test", title = "Test accuracy", format = "%.2f", optional = true },
  { key = "validation", title = "Validation accuracy", format = "%.2f", optional = true },
}

local function outcome_of(run, metrics)
  if files.is_locked(run.folder) then return "training" end
  if not metrics then return "damaged" end
  return run.record.outcome == "running" and "unfinished" or run.record.outcome
end

---A run that no study names is shown by its main settings.
---@param run Stored
---@return table
function listing.row(run)
  local record = run.record
  local metrics = record and catalogue.latest_metrics(run)
  local row = { run = run.name, outcome = outcome_of(run, metrics), date = "" }
  if not record then return row end
  local settings = record.settings
  local layers = tostring(settings.layers)
  if #layers > LONGEST_LAYERS then layers = layers:sub(1, LONGEST_LAYERS):gsub("%S*$", "", 1) .. "..." end
  row.arm, row.seed = ("(%s, %s)"):format(settings.rule, layers):gsub("%c", " "), settings.seed
  row.date = record.date or os.date("!%FT%TZ", files.modified(run.folder .. "/run.json"))
  row.epochs = ("%d/%s"):format(record.epochs_done, settings.epochs)
  for _, each in ipairs(metrics or {}) do
    if each.metric == "accuracy" then row[each.split] = each.value end
  end
  -- While settings are being chosen, the test score stays out of sight.
  if row.validation then row.test = nil end
  return row
end

---Prints the rows, the newest last.
---@param title string
---@param rows table[]
function listing.print(title, rows)
  table.sort(rows, function(a, b) return a.date < b.date or a.date == b.date and a.run < b.run end)
  print(table_text.terminal { title = title, columns = COLUMNS, notes = {}, rows = tables.map(rows, function(row)
    return tables.merge(row, { date = row.date:gsub("T", " "):sub(1, #"2000-01-01 00:00") })
  end) })
end

return listing
