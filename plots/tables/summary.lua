-- summary { metrics = { "accuracy", "psnr:2" } }: a row for each arm, at its final epoch. With `rows` or `columns`,
-- a pivot over those fields.
local check = require "check"
local columns = require "plots.columns"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local plotting = require "plots.draw.plotting"
local results = require "store.results"
local selectors = require "plots.selectors"
local statistics = require "store.statistics"
local tables = require "tables"

local function check_item(item, arms, study)
  for _, spec in ipairs(item.metrics or {}) do metrics.check(study, arms, spec, item.split) end
  if item.split and not item.metrics then metrics.check_foremost(study, arms, item.split) end
  fields.check(arms, tables.append({ item.columns }, fields.list(item.rows)))
  selectors.check(study, arms, "apart", item.apart)
  if item.best and item.best ~= "high" and item.best ~= "low" then check.bad_input 'best is "high", "low" or false' end
  if item.columns and (item.time or item.apart) then
    check.bad_input "a table with columns has no place for time or apart"
  end
end

local function measures_of(page, item, arms)
  if not item.metrics then
    local names = { metrics.foremost(arms), not (item.columns or item.rows) and "psnr" or nil }
    return tables.map(names, function(name) return metrics.find(arms, name, item.split)[1] end)
  end
  local measures = {}
  for _, spec in ipairs(item.metrics) do tables.append(measures, metrics.wanted(page, item, arms, spec)) end
  return tables.unique(measures)
end

local function key_of(measure)
  return measure.metric .. (measure.layer and "_" .. measure.layer or "")
end

local function heading_of(item, measure)
  return metrics.heading(item, measure) .. (measure.layer and ", layer " .. measure.layer or "")
end

-- The fields of the rows: those that were asked for, and any others that it takes to tell the arms apart.
local function row_fields(item, arms)
  local asked = fields.list(item.rows)
  local known = tables.join({ item.columns }, { item.each }, asked)
  local shown = tables.join(asked, fields.outermost_first(arms, labels.telling(arms, known)))
  return (shown[1] or item.columns) and shown or { "arm" }
end

local function time_column(rows, arms)
  for at, arm in ipairs(arms) do
    local times = tables.map(not arm.same_as and arm.runs or {},
      function(run) return run.values and run.core_seconds end)
    rows[at].core_seconds = statistics.estimate(times).mean
  end
  return { key = "core_seconds", title = "Core-seconds", format = "%.1f" }
end

local function list(item, arms, measures)
  local named, listed = row_fields(item, arms), {}
  local is_apart, averaged = plotting.apart(item, arms)
  for _, arm in ipairs(arms) do tables.append(listed, is_apart[arm] and results.apart(arm) or { arm }) end
  local rows, axes, has_bold = tables.map(listed, columns.protocol_of), {}, false
  local cells = tables.map(listed, function(arm, at)
    tables.append(axes, arm.axes)
    rows[at].seed = arm.seed
    return { row = rows[at], arm = arm }
  end)
  local shown = tables.append({ { key = "arm" } }, columns.of_fields(item, rows, listed, named, axes))
  shown[#shown + 1] = item.apart and { key = "seed", title = "Seed", names_row = true } or nil
  local taken = {}
  for _, column in ipairs(shown) do taken[column.key] = true end
  for at, measure in ipairs(measures) do
    local key = key_of(measure) .. (taken[key_of(measure)] and "_mean" or "")
    for _, cell in ipairs(cells) do columns.put(cell.row, key, cell.arm, measure) end
    has_bold = columns.embolden(item, cells, key, measure) or has_bold
    local is_last = (measures[at + 1] or {}).metric ~= measure.metric
    local has_siblings = not is_last or (measures[at - 1] or {}).metric == measure.metric
    shown[#shown + 1] = {
      key = key, title = has_siblings and "Layer " .. measure.layer or heading_of(item, measure), margin = true,
      group = has_siblings and metrics.heading(item, measure) or nil, format = metrics.format(measure, arms),
    }
    shown[#shown + 1] = is_last and columns.floor(item, key, measure) or nil -- one serves all the layers
  end
  shown[#shown + 1] = item.time and time_column(rows, listed) or nil
  for _, column in ipairs(columns.PROTOCOL) do shown[#shown + 1] = not taken[column.key] and column or nil end
  local remarks = columns.notes(averaged, has_bold)
  remarks[#remarks + 1] = item.time
    and "Core-seconds: wall time of training by threads, on whatever machine trained each run." or nil
  return shown, rows, remarks
end

local function pivot(item, arms, measures)
  local named = row_fields(item, arms)
  local groups, row_of, has_bold, remarks = fields.group(arms, named), {}, false, {}
  local rows = tables.map(groups, function(group)
    local row = { shown = {}, bold = {}, footnotes = {} }
    for _, arm in ipairs(group) do row_of[arm] = row end
    return row
  end)
  local shown = columns.of_fields(item, rows, tables.map(groups, function(group) return group[1] end), named, {})
  local parts = fields.sorted_parts(arms, item.columns)
  for _, measure in ipairs(measures) do
    for _, part in ipairs(parts) do
      local key, described = key_of(measure) .. " " .. part.key, labels.describe(item, part.example, item.columns)
      local cells = tables.map(part, function(arm)
        columns.put(row_of[arm], key, arm, measure)
        row_of[arm].footnotes[key] = results.trouble(arm) and labels.capital(results.trouble(arm)) .. "."
        return { row = row_of[arm], arm = arm }
      end)
      has_bold = columns.embolden(item, cells, key, measure) or has_bold
      shown[#shown + 1] = {
        key = key, format = metrics.format(measure, arms), margin = true,
        title = measures[2] and described or labels.value(item, part.example, item.columns),
        group = measures[2] and heading_of(item, measure) or labels.field(item, item.columns),
        flat = not measures[2] and described or nil,
      }
    end
    local floor = results.estimate(arms[1], metrics.floor(measure)).mean
    remarks[#remarks + 1] = floor
      and ("An all-black image scores %.2f in %s."):format(floor, metrics.heading(item, measure))
  end
  return shown, rows, tables.append(columns.notes(arms, has_bold), tables.unique(remarks))
end

local function make(page, item, arms)
  local measures = measures_of(page, item, arms)
  local shown, rows, remarks = (item.columns and pivot or list)(item, arms, measures)
  local title = item.title or page.study.declaration.title
  if item.columns and #measures == 1 then
    title = (title and title .. ". " or "") .. metrics.label(item, measures[1], true) .. " at the final epoch"
  end
  page:table(item.file "table", {
    title = title or page.study.name .. ": final epoch, test split", columns = shown, rows = rows,
    notes = tables.join(remarks, item.notes or {}, notes.on(page.study, arms, item, true)),
  }, item.width)
end

return {
  fields = tables.merge(looks.TABLE, {
    metrics = "list?", time = "boolean?", rows = "string|list?", columns = "string?", best = "string|boolean?",
    apart = selectors.TYPES .. "|boolean?", notes = "list?",
  }),
  check = check_item,
  make = make,
}
