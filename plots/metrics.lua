-- How a report names a metric ("accuracy", or "psnr:3" for layer 3), and how it shows one. What a metric is comes from
-- the engine's table, or from the study that defines it.
local check = require "check"
local labels = require "plots.text.labels"
local native = require "native.metrics"
local own_values = require "store.own_values"
local planned = require "store.planned"
local results = require "store.results"
local selectors = require "plots.selectors"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local metrics = {}

---@class Metric a row of `dbpc metrics`; a study's own metric has the same fields
---@field label string
---@field unit string
---@field heading string the two together
---@field format string?
---@field better "high"|"low"?
---@field low number?
---@field high number?
---@field floors string[] metrics that say what a trivial answer scores
---@field one_split boolean? its split goes without saying

-- A metric for each step of inference, such as energy_up_3, is also known by its name without the step.
local function family(name)
  local first = native.describe(name .. "_0")
  local label = first and first.label:gsub(" after 0 .*", "")
  return first and tables.update(first, { label = label, heading = label })
end

local built_in = setmetatable({}, { __index = function(known, name)
  known[name] = native.describe(name) or family(name) or false
  return known[name]
end })

---@param name string
---@param study Study? without it, the metric is a built-in one
---@return Metric
function metrics.about(name, study)
  local own = study and own_values.named(study.declaration.metrics, name)
  if built_in[name] and not own then return built_in[name] end
  return tables.merge({ label = name, heading = name, unit = "", floors = {} }, own)
end

---@param spec string
---@return string name, integer? layer
function metrics.parse(spec)
  local name, layer = tostring(spec):match "^([%w_]+):(%d+)$"
  return name or tostring(spec), layer and math.tointeger(tonumber(layer))
end

---The unit of an arm's values, where its settings decide it, as they do for a loss.
---@param arm Arm
---@param name string
---@return string?
function metrics.unit(arm, name)
  arm.units = arm.units or {}
  if arm.units[name] == nil then
    local is_built_in = metrics.about(name, arm.study) == built_in[name]
    local about = is_built_in and native.describe(name, planned.settings(arm))
    arm.units[name] = about and about.heading ~= built_in[name].heading and about.unit or false
  end
  return arm.units[name] or nil
end

---The units that those of the arms have which measure the metric.
---@param arms Arm[]
---@param name string
---@return string[]
function metrics.units(arms, name)
  return tables.unique(tables.map(arms, function(arm)
    local unit = metrics.unit(arm, name)
    return unit and tables.find(planned.products(arm).metrics, function(row) return row.name == name end) and unit
  end))
end

---How many of the split's images the arm scores for the measure, if that is fewer than all.
---@param arm Arm
---@param measure Measure
---@return integer?
function metrics.limit(arm, measure)
  local settings = planned.settings(arm)
  local limit = metrics.about(measure.metric, arm.study).reconstruction and settings.reconstruct_limit or 0
  local images = { train = arm.train_images, validation = settings.validation, test = arm.test_images }
  return 0 < limit and limit < images[measure.split] and limit or nil
end

---Equal for arms whose values of the measure are of the same images.
---@param arm Arm
---@param measure Measure
---@return string
function metrics.images_of(arm, measure)
  local about, settings = metrics.about(measure.metric, arm.study), planned.settings(arm)
  return table.concat({
    arm.test_set, measure.split == "validation" and settings.validation or "",
    about.depends_on and tables.show(settings[about.depends_on]) or "", metrics.limit(arm, measure) or "",
  }, " ")
end

---A metric without a format of its own gets four digits of its largest mean, and as many decimals in all the others.
---@param item Item
---@param measure Measure
---@param arms Measured[]
---@return string # for string.format
function metrics.format(item, measure, arms)
  local largest, own = 0, metrics.about(measure.metric, item.study).format
  if own then return own end
  for _, arm in ipairs(arms) do largest = math.max(largest, math.abs(results.estimate(arm, measure).mean or 0)) end
  if largest < 1e-3 or largest >= 1e7 then return "%.4g" end
  return ("%%.%df"):format(math.max(0, 3 - math.floor(math.log(largest, 10))))
end

metrics.SPLIT_WORDS = { train = "training", validation = "validation", test = "test" }

---The metric in words, for the head of a column.
---@param item Item
---@param measure Measure
---@param says_test boolean? without it, the test split goes without saying
---@return string
function metrics.heading(item, measure, says_test)
  local about, given = metrics.about(measure.metric, item.study), labels.given(item, measure.metric)
  local split = metrics.SPLIT_WORDS[measure.split]
  if about.one_split or measure.split == "test" and not says_test then return given or labels.capital(about.heading) end
  if not given then return labels.capital(split) .. " " .. about.heading:gsub("^%u%l", string.lower) end
  return given:lower():find(measure.split, 1, true) and given or ("%s, %s split"):format(given, split)
end

---An axis label. Without `with_layer`, it suits the same metric of any layer.
---@param item Item
---@param measure Measure
---@param with_layer boolean?
---@return string
function metrics.label(item, measure, with_layer)
  local label = metrics.heading(item, measure, not labels.given(item, measure.metric))
  return with_layer and measure.layer and label .. ", layer " .. measure.layer or label
end

---The measures of what trivial answers score, such as an all-black image. One that none of the arms has is left out,
---and so is one that only repeats the first.
---@param measure Measure
---@param arms Measured[]
---@return Measure[]
function metrics.floors(measure, arms)
  local all = tables.map(arms[1] and metrics.about(measure.metric, arms[1].study).floors or {}, function(name)
    return store.measure(measure.split, name)
  end)
  return tables.filter(all, function(floor)
    return tables.find(arms, function(arm)
      local score = results.estimate(arm, floor).mean
      return score and (floor == all[1] or score ~= results.estimate(arm, all[1]).mean)
    end)
  end)
end

---What an arm has measured or, before its results are read, what it will.
---@param arm Arm|Measured
---@return Measure[]
local function measures_of(arm)
  return arm.measures or planned.measures(arm)
end

---@param arm Arm
---@return table<Measure, true> # what it should measure
function metrics.due(arm)
  local due = {}
  for _, each in ipairs(planned.measures(arm)) do due[store.measure(each.split, each.metric, each.layer)] = true end
  return due
end

local SPLITS_IN_TURN = { "test", "validation", "train" }

---The measures of a metric that any of the arms has, by rising layer. Unless `split` says otherwise they
---are of the test split, or else of the one that has the metric, as for a probe.
---@param arms Arm[]
---@param spec string
---@param split string?
---@return Measure[]
function metrics.find(arms, spec, split)
  local name, layer = metrics.parse(spec)
  local stored, found = metrics.about(name).complement_of or name, { test = {}, validation = {}, train = {} }
  for _, arm in ipairs(arms) do
    for _, measure in ipairs(measures_of(arm)) do
      if measure.metric == stored and (layer or measure.layer) == measure.layer then
        found[measure.split][measure.layer or 0] = store.measure(measure.split, name, measure.layer)
      end
    end
  end
  split = split or tables.find(SPLITS_IN_TURN, function(each) return next(found[each]) end) or "test"
  return tables.map(tables.keys(found[split]), function(key) return found[split][key] end)
end

local HEADLINES = tables.filter(native.list(), function(row) return row.headline end)
table.sort(HEADLINES, function(a, b) return a.headline < b.headline end)

---What a report says wherever a metric of a failing, such as of unstable inference, is above zero.
metrics.WARNINGS = tables.unique(tables.map(native.list(), function(row) return row.warning end))

---The metric that stands beside the foremost in a table that names none, and beside reconstructed images.
metrics.COMPANION = tables.find(native.list(), function(row) return row.companion end).name

---The metric that a report leads with, wherever it is measured.
metrics.HEADLINE = HEADLINES[1].name

---Whether reports read a built-in metric of this name without being asked to, so that no other can take its place.
---@param name string
---@return boolean
function metrics.is_relied_on(name)
  return name == metrics.HEADLINE or name == metrics.COMPANION or metrics.about(name).floor_of ~= nil
end

---What to show when a report does not say: accuracy, unless none of the arms has one.
---@param arms Arm[]
---@return string
function metrics.foremost(arms)
  local measured = {}
  for _, arm in ipairs(arms) do
    for _, measure in ipairs(measures_of(arm)[1] and measures_of(arm) or planned.measures(arm)) do
      measured[measure.metric] = true
    end
  end
  return (tables.find(HEADLINES, function(row) return measured[row.name] end) or HEADLINES[1]).name
end

---The end of a message, if the setting `skip` is why none of the arms measures something.
---@param arms Arm[]
---@param word "test"|"reconstructions"
---@return string?
function metrics.skipped(arms, word)
  local skips = tables.find(arms, function(arm) return planned.settings(arm).skip:find(word) end)
  return skips and ('; skip = "%s" leaves it out'):format(word)
end

---Before training: a metric that none of the arms will measure is a slip.
---@param item Item
---@param arms Arm[]
---@param spec string
---@param split string? if not the item's
function metrics.check(item, arms, spec, split)
  local known, name = {}, metrics.parse(spec)
  split = split or item.split
  for _, arm in ipairs(arms) do
    if metrics.find({ arm }, spec, split)[1] then return end
    for _, measure in ipairs(measures_of(arm)) do
      known[measure.metric], known[store.spec(measure.metric, measure.layer)] = true, true
    end
  end
  local about, could_exist = metrics.about(name, item.study), known[name] or built_in[name]
  if not arms[1] or could_exist and selectors.are_altered(item.study) then return end
  local hint = not known[spec] and check.suggest(spec, tables.keys(known)) or ""
  if about.probe and not known[name] then
    hint = ('; it needs probes = "%s", and a rule that has it'):format(about.probe)
  elseif about.when and not known[name] then
    hint = "; it is measured " .. about.when
  end
  hint = about.reconstruction and not known[name] and metrics.skipped(arms, "reconstructions")
    or split == "test" and known[spec] and metrics.skipped(arms, "test") or hint
  check.bad_input("no arm here measures '%s'%s%s", tables.show(spec), split and " on the " .. split .. " split" or "",
    hint)
end

---Likewise for the metric that an item shows when it names none. With no `split` there is always one.
---@param item Item
---@param arms Arm[]
function metrics.check_foremost(item, arms)
  if item.split then metrics.check(item, arms, metrics.foremost(arms)) end
end

---Before training: has the study's own metric, if it is one, measured after every epoch and not only after the last.
---@param item Item
---@param spec string
function metrics.need_history(item, spec)
  local own = own_values.named(item.study.declaration.metrics, (metrics.parse(spec)))
  if own then own.in_curves = true end
end

---Like `find`, but it says so when runs have ended without the metric.
---@param page Page
---@param item Item
---@param arms Measured[]
---@param spec string
---@param split string? if not the item's
---@return Measure[]
function metrics.wanted(page, item, arms, spec, split)
  local found = metrics.find(arms, spec, split or item.split)
  tables.append(item.measures, found)
  if not found[1] and tables.find(arms, function(arm) return arm.measures[1] end) then
    local names = tables.map(arms, function(arm) return arm.name end)
    page:remark(("Left out: '%s', which was not measured for %s."):format(spec, text.some(names, 4)))
  end
  return found
end

return metrics
