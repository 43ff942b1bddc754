-- summary { metrics = { "accuracy", "psnr:2" } }: one row for each arm, at its final epoch.
local columns = require "report.columns"
local metrics = require "report.metrics"
local notes = require "report.notes"
local statistics = require "report.statistics"
local tables = require "tables"

local function measures_of(page, item, arms)
  if not item.metrics then
    local names = { metrics.foremost(arms), "psnr" }
    return tables.map(names, function(name) return metrics.find(arms, name, item.split)[1] end)
  end
  local measures = {}
  for _, spec in ipairs(item.metrics) do tables.append(measures, metrics.require(page, arms, spec, item.split)) end
  return measures
end

local function make(page, item, arms)
  local measures, rows = measures_of(page, item, arms), tables.map(arms, columns.protocol_of)
  local shown, remarks = { { key = "arm", title = "Arm" } }, notes.on_intervals(arms, "± is")
  for at, measure in ipairs(measures) do
    local key = measure.metric .. (measure.layer and "_" .. measure.layer or "")
    for index, arm in ipairs(arms) do columns.put(rows[index], key, arm, measure) end
    local title = measure.metric .. (measure.layer and ":" .. measure.layer or "")
    local own = columns.of_measure(key, measure.split == "test" and title or measure.split .. " " .. title, measure)
    -- One floor serves all the layers of a metric.
    if own[2] and measures[at + 1] and measures[at + 1].metric == measure.metric then own[2] = nil end
    if own[2] then remarks[#remarks + 1] = columns.FLOOR_NOTE end
    tables.append(shown, own)
  end
  if item.time then
    for index, arm in ipairs(arms) do
      local times = tables.map(arm.runs, function(run) return run.values and run.core_seconds end)
      rows[index].core_seconds = statistics.estimate(times).mean
    end
    shown[#shown + 1] = { key = "core_seconds", title = "Core-seconds", format = "%.1f" }
    remarks[#remarks + 1] = "Core-seconds: wall time of training by threads, on whatever machine trained each run."
  end
  page:table(item.file "table", {
    title = item.title or page.study.declaration.title or page.study.name .. ": final epoch, test split",
    columns = tables.append(shown, columns.PROTOCOL),
    rows = rows,
    notes = tables.append(tables.unique(remarks), notes.on(page.study, arms)),
  })
end

return { fields = { metrics = "list?", time = "boolean?" }, make = make }
