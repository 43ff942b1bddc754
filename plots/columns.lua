-- The columns that several tables share.
local check = require "check"
local labels = require "plots.text.labels"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local quantities = require "plots.quantities"
local records = require "plots.records"
local results = require "store.results"
local selectors = require "plots.selectors"
local tables = require "tables"
local text = require "text"

local columns = {}

---@param noun string
---@return fun(shown: string): string # a column's `shared`, such as "3 epochs"
function columns.counted(noun)
  return function(shown) return ("%s %s%s"):format(shown, noun, shown == "1" and "" or "s") end
end

---How an arm was run. `columns.protocol_of` fills them. The notes say what all rows share.
---@type Column[]
columns.PROTOCOL = {
  { key = "parameters", title = "Parameters", format = text.grouped, shared = columns.counted "parameter" },
  { key = "seeds", title = "Seeds", format = "%d", shared = function(shown)
    return shown:match "^.* of .*" and shown .. " seeds"
  end },
  { key = "epochs", title = "Epochs", format = "%d", shared = columns.counted "epoch" },
  { key = "note", title = "Note", aside = true, shared = function() end },
}

---@param arm Measured
---@return Row # to add to
function columns.protocol_of(arm)
  local seeds = results.seeds(arm)
  return {
    arm = arm.name, parameters = arm.parameters, seeds = seeds, epochs = arm.epochs, note = notes.brief(arm),
    shown = { seeds = seeds < #arm.runs and ("%d of %d"):format(seeds, #arm.runs) or nil }, bold = {}, footnotes = {},
  }
end

local TAKEN = { "arm", "parameters", "seeds", "note", "shown", "bold", "footnotes" }

---Gives the rows the values of these fields, and the columns that show them.
---@param item Item
---@param rows Row[]
---@param arms Arm[] one for each row
---@param shown string[] the fields for reading
---@param hidden string[] further ones for CSV
---@return (Column|{ field: string })[]
function columns.of_fields(item, rows, arms, shown, hidden)
  local all = records.axes({ { axes = shown }, { axes = hidden } }, TAKEN)
  local is_shown = {}
  for _, field in ipairs(shown) do is_shown[field] = true end
  return tables.map(all, function(column)
    local field = column.field
    local is_name = field == "name" or field == "arm"
    for at, arm in ipairs(arms) do
      rows[at][column.key] = planned.field(arm, field)
      rows[at].shown[column.key] = is_name and labels.arm(item, arm, { field }) or labels.value(item, arm, field)
    end
    return tables.update(column, { title = is_shown[field] and labels.heading(item, field) or nil, names_row = true })
  end)
end

---@param row Row
---@param key string
---@param sentence string?
function columns.add_footnote(row, key, sentence)
  if sentence then row.footnotes[key] = tables.join(row.footnotes[key], { sentence }) end
end

-- The floor psnr_black goes under KEY_black.
local function floor_key(key, measure, floor)
  return key .. floor.metric:sub(#measure.metric + 1)
end

---Puts an arm's number in a row under `key`, with its ± and its floors.
---@param row Row
---@param key string
---@param arm Measured
---@param quantity Quantity
---@param arms Measured[] all that the table shows
function columns.put(row, key, arm, quantity, arms)
  local measure = quantity.measure
  if quantity.quoted then
    row[key], quantity.sources[#quantity.sources + 1] = quantities.quote(quantity, arm, arms)
    return
  end
  local estimate = results.estimate(arm, measure, quantity)
  if not estimate.mean then return end
  row[key], row[key .. quantity.spread.suffix] = estimate.mean, estimate[quantity.spread.part]
  quantity.floors = quantity.floors or metrics.floors(measure, arms)
  for _, floor in ipairs(quantity.floors) do
    row[floor_key(key, measure, floor)] = results.estimate(arm, floor).mean
  end
  quantity.units = quantity.units or metrics.units(arms, measure.metric)
  if quantity.units[2] then
    row[key .. "_unit"] = metrics.unit(arm, measure.metric)
    columns.add_footnote(row, key, labels.capital(row[key .. "_unit"]) .. ".")
  end
end

---The columns of what trivial answers score, for the metrics that have such floors.
---@param item Item
---@param key string as for `put`
---@param measure Measure
---@param arms Measured[]
---@return Column[]
function columns.floors(item, key, measure, arms)
  return tables.map(metrics.floors(measure, arms), function(floor)
    local about = metrics.about(floor.metric)
    return {
      key = floor_key(key, measure, floor), title = about.short, format = metrics.format(item, measure, {}),
      shared = function(shown)
        return ("%s scores %s in %s"):format(about.floor_of, shown, metrics.heading(item, measure))
      end,
    }
  end)
end

---Before training: `hide` may name a column that the kind always has, a field, or a column of a metric.
---@param item Item
---@param arms Arm[]
---@param fixed Column[]
function columns.check_hidden(item, arms, fixed)
  if not (item.hide and arms[1]) or selectors.are_altered(item.study) then return end
  local known = tables.map(fixed, function(column) return column.key end)
  for _, arm in ipairs(arms) do
    tables.append(known, tables.map(planned.measures(arm), function(measure) return measure.metric end))
  end
  known = tables.unique(tables.append(known, tables.map(item.metrics or {}, function(entry)
    return (metrics.parse(type(entry) == "table" and entry[1] or entry))
  end)))
  for _, key in ipairs(item.hide) do
    local is_field = tables.find(arms, function(arm) return planned.field(arm, key) ~= nil end)
    local is_known = tables.find(known, function(name) return name == key or key:find("^" .. name .. "[_ ]") end)
    if not (is_field or is_known) then
      check.bad_input("there is no column '%s' to hide%s", key, check.suggest(key, known))
    end
  end
end

return columns
