-- Which values of a column are bold.
local config = require "config"
local metrics = require "plots.metrics"
local planned = require "store.planned"
local results = require "store.results"
local statistics = require "store.statistics"
local tables = require "tables"

local bold = {}

local SIGNIFICANCE = 0.05
local SPOILING = config.keys_with "alters_test_images"

-- Arms are rivals only on the same images, spoilt in the same way.
local function contest_of(arm, measure)
  local alike = tables.map(SPOILING, function(key) return tables.show(planned.field(arm, key)) end)
  return table.concat(alike, " ") .. metrics.images_of(arm, measure)
end

-- Seeds that were picked for their values are no sample to test.
local function is_level(cell, best, key, quantity)
  if cell.arm.counts.diverged > 0 or cell.arm.seed then return false end
  if cell.row[key] == best.row[key] then return true end
  local difference = results.difference(cell.arm, best.arm, quantity.measure, quantity)
  local p = not quantity.top_seeds and statistics.p_value(difference)
  return p and p >= SIGNIFICANCE
end

-- From the best down, and no further than the first that is plain: a wide interval earns no place above a better mean.
local function mark_rivals(rivals, key, quantity)
  local sign = quantity.better == "high" and 1 or -1
  local best, plain = rivals[1], -math.huge
  for _, cell in ipairs(rivals) do
    if sign * cell.row[key] > sign * best.row[key] then best = cell end
  end
  local level = tables.filter(rivals, function(cell)
    if is_level(cell, best, key, quantity) then return true end
    plain = math.max(plain, sign * cell.row[key])
  end)
  local marked = tables.filter(level, function(cell) return sign * cell.row[key] >= plain end)
  for _, cell in ipairs(marked) do cell.row.bold[key] = true end
  return marked[1] ~= nil
end

---Makes bold the best value under `key`, and the next best for as long as a paired test cannot tell them from it.
---A column that has values of different units has no best.
---@param cells { row: Row, arm: Measured }[]
---@param key string
---@param quantity Quantity
function bold.mark(cells, key, quantity)
  if not (quantity.has_bold and quantity.better) then return end
  local filled = tables.filter(cells, function(cell) return cell.row[key] end)
  local units = metrics.units(tables.map(filled, function(cell) return cell.arm end), quantity.measure.metric)
  if units[2] then return end
  for _, rivals in ipairs(tables.group(filled, function(cell) return contest_of(cell.arm, quantity.measure) end)) do
    if rivals[2] and mark_rivals(rivals, key, quantity) then quantity.is_marked = true end
  end
end

---@param list Quantity[]
---@param arms Measured[]
---@return string[]
function bold.notes(list, arms)
  local marked = tables.filter(list, function(quantity) return quantity.is_marked end)
  if not marked[1] then return {} end
  local splits = tables.map(marked, function(quantity) return metrics.SPLIT_WORDS[quantity.measure.split] end)
  local is_tested = tables.filter(arms, function(arm) return results.seeds(arm) > 1 end)[2]
    and tables.find(marked, function(quantity) return not quantity.top_seeds end)
  return { ("Bold: the best on the same %s images%s."):format(table.concat(tables.unique(splits), " or "),
    is_tested and ", and the next best while a paired t-test cannot tell them from it (p ≥ 0.05)" or "") }
end

return bold
