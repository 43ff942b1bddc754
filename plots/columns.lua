-- The columns that several tables share, and which of their values are bold.
local labels = require "plots.text.labels"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local records = require "plots.records"
local results = require "store.results"
local statistics = require "store.statistics"
local tables = require "tables"
local text = require "text"

local columns = {}

local function counted(noun)
  return function(shown) return ("%s %s%s"):format(shown, noun, shown == "1" and "" or "s") end
end

---How an arm was run. `columns.protocol_of` fills them. The notes say what all rows share.
---@type Column[]
columns.PROTOCOL = {
  { key = "parameters", title = "Parameters", format = text.grouped, shared = counted "parameter" },
  { key = "seeds", title = "Seeds", format = "%d", shared = function(shown)
    return shown:match "^.* of .*" and shown .. " seeds"
  end },
  { key = "epochs", title = "Epochs", format = "%d", shared = counted "epoch" },
  { key = "note", title = "Note", aside = true, shared = function() end },
}

---@param arm Measured
---@return Row # to add to
function columns.protocol_of(arm)
  local seeds = results.seeds(arm)
  return {
    arm = arm.name, parameters = arm.parameters, seeds = seeds, epochs = arm.epochs, note = notes.brief(arm),
    shown = { seeds = seeds < #arm.runs and ("%d of %d"):format(seeds, #arm.runs) or nil }, bold = {},
  }
end

local TAKEN = { "arm", "parameters", "seeds", "note", "shown", "bold", "footnotes" }

---Gives the rows the values of these fields, and the columns that show them.
---@param item Item
---@param rows Row[]
---@param arms Arm[] one for each row
---@param shown string[] the fields for reading
---@param hidden string[] further ones for CSV
---@return Column[]
function columns.of_fields(item, rows, arms, shown, hidden)
  local all = records.axes({ { axes = shown }, { axes = hidden } }, TAKEN)
  local is_shown = {}
  for _, field in ipairs(shown) do is_shown[field] = true end
  return tables.map(all, function(column)
    for at, arm in ipairs(arms) do
      rows[at][column.key] = planned.field(arm, column.field)
      rows[at].shown[column.key] = (column.field == "name" or column.field == "arm")
        and labels.arm(item, arm, { column.field }) or labels.value(item, arm, column.field)
    end
    return {
      key = column.key, title = is_shown[column.field] and labels.heading(item, column.field) or nil, names_row = true,
    }
  end)
end

---Puts an arm's mean and margin in a row under `key`, and its all-black floor under KEY_black.
---@param row Row
---@param key string
---@param arm Measured
---@param measure Measure
function columns.put(row, key, arm, measure)
  local estimate = results.estimate(arm, measure)
  row[key], row[key .. "_ci95"] = estimate.mean, estimate.margin
  row[key .. "_black"] = estimate.mean and results.estimate(arm, metrics.floor(measure)).mean
end

---The column of what an all-black image scores, for the metrics that have one.
---@param item Item
---@param key string as for `put`
---@param measure Measure
---@return Column?
function columns.floor(item, key, measure)
  return metrics.floor(measure) and {
    key = key .. "_black", title = "All black", format = metrics.format(measure, {}),
    shared = function(shown)
      return ("an all-black image scores %s in %s"):format(shown, metrics.heading(item, measure))
    end,
  }
end

local SIGNIFICANCE = 0.05

-- Arms are rivals only on the same images, spoilt in the same way. The output decides what a loss is.
local function contest_of(arm, measure)
  local alike = { "noise", "occlusion", "missing", measure.metric == "loss" and "output" or nil }
  return table.concat(tables.map(alike, function(key)
    return tables.show(planned.field(arm, key))
  end), " ") .. arm.test_set
end

---Makes bold the best value under `key`, and those that a paired test cannot tell from it.
---@param item Item
---@param cells { row: Row, arm: Measured }[]
---@param key string
---@param measure Measure
---@return boolean # whether any is
function columns.embolden(item, cells, key, measure)
  local better, any = item.best, false
  if better == nil then better = metrics.about(measure.metric).best end
  local sound = tables.filter(cells, function(cell)
    return cell.row[key] and cell.arm.counts.diverged == 0 and not cell.arm.seed
  end)
  for _, rivals in ipairs(better and tables.group(sound, function(cell) return contest_of(cell.arm, measure) end)
    or {}) do
    local best, sign = rivals[1], better == "high" and 1 or -1
    for _, cell in ipairs(rivals) do best = sign * cell.row[key] > sign * best.row[key] and cell or best end
    for _, cell in ipairs(rivals[2] and rivals or {}) do
      local p = statistics.p_value(results.difference(cell.arm, best.arm, measure))
      cell.row.bold[key], any = cell.row[key] == best.row[key] or p ~= nil and p >= SIGNIFICANCE, true
    end
  end
  return any
end

---The notes on ± and on bold.
---@param arms Measured[]
---@param has_bold boolean
---@return string[]
function columns.notes(arms, has_bold)
  local tested = tables.filter(arms, function(arm) return results.seeds(arm) > 1 end)[2]
  return tables.append(notes.on_intervals(arms, "± is"),
    { has_bold and ("Bold: the best on the same test images%s."):format(
    tested and ", and those that a paired t-test cannot tell from it (p ≥ 0.05)" or "") or nil })
end

return columns
