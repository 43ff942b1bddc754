-- What a column of numbers shows: a measure, and how its seeds and epochs become one number with a ±.
local check = require "check"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local published = require "plots.published"
local results = require "store.results"
local selectors = require "plots.selectors"
local tables = require "tables"
local text = require "text"

local quantities = {}

---@class Quantity: Choice
---@field measure Measure
---@field key string its column in CSV
---@field spread Spread
---@field label string? what the study calls its column
---@field quoted (fun(arm: table): string|number?, string?)? if it is a published figure, and no measured one
---@field source string? of the numbers that `quoted` gives
---@field sources string[] of those that were shown
---@field has_bold boolean? its best values may be bold
---@field is_marked boolean? some are
---@field floors Measure[]? of the arms in its table
---@field units string[]? likewise

---@class Spread
---@field suffix string of its column in CSV
---@field part string of an Estimate
---@field words string

---@type table<string, Spread>
local SPREADS = {
  interval = { suffix = "_ci95", part = "margin", words = "the 95% interval" },
  sd = { suffix = "_sd", part = "sd", words = "the sample deviation" },
  population_sd = { suffix = "_population_sd", part = "population_sd", words = "the population deviation" },
}

---The fields of a table that say how a number is made. An entry of its `metrics` may have them too.
---@type table<string, Field>
quantities.FIELDS = {
  epoch = {
    "string?", choices = { "final", "best" }, default = '"final"',
    help = 'With `"best"`, each seed gives its best epoch on the split that is shown, and a note says so.',
  },
  top_seeds = {
    "count?", default = "all", examples = { 1, 2 },
    help = "Keeps only this many seeds, which are the best on the split that is shown. A note says so.",
  },
  spread = {
    "string?", choices = { "interval", "sd", "population_sd" }, default = '"interval"',
    help = "What follows ±: the 95% interval, the sample deviation (n − 1), or the population deviation (n).",
  },
  best = {
    "string|boolean?", choices = { "high", "low", false }, default = "the metric's own",
    help = "Whether a high or a low value is better. With `false`, no value is bold.",
  },
}

---@type table<string, Field>
quantities.ENTRY_FIELDS = tables.merge(quantities.FIELDS, {
  split = looks.EVERY_ITEM.fields.split,
  label = { "string?", help = "The heading of its column.", check = looks.check_label },
  quoted = { "function?", help = "Gives an arm's published figure, or a method and data set of published.csv." },
  source = { "string?", help = "Where the numbers of `quoted` are from.", check = looks.check_label },
})

local function entry_of(given)
  return type(given) == "table" and given or { given }
end

-- An entry's own fields win over the table's.
local function choice_of(item, entry)
  local all, name = tables.merge(item, entry), metrics.parse(entry[1])
  return {
    epoch = all.epoch, top_seeds = all.top_seeds, spread = SPREADS[all.spread or "interval"],
    better = all.best or metrics.about(name, item.study).better, has_bold = all.best ~= false,
  }
end

---@param quantity Quantity
---@param arm Arm
---@param arms Arm[] all that the table shows
---@return number? value, string? source
function quantities.quote(quantity, arm, arms)
  local quoted, data = quantity.quoted(selectors.view(arm, arms))
  if type(quoted) == "string" then
    local quotes = published.find(quoted, data or planned.field(arm, "data"))
    return published.value(quotes, quantity.measure.metric, quantity.measure.layer)
  elseif quoted and type(quoted) ~= "number" then
    check.bad_input("quoted must return a number, a method's name or nil, not a %s", type(quoted))
  elseif quoted and not quantity.source then
    check.bad_input 'a quoted number needs source = "where it is from"'
  end
  return quoted or nil, quoted and quantity.source or nil
end

local function check_quotes(item, arms, entry)
  for _, measure in ipairs(metrics.find(arms, entry[1], entry.split or item.split)) do
    local quantity = { measure = measure, quoted = entry.quoted, source = entry.source }
    if tables.filter(arms, function(arm) return quantities.quote(quantity, arm, arms) end)[1] then return end
  end
  if arms[1] and not selectors.are_altered(item.study) then
    check.bad_input("quoted gives no arm a figure of '%s'", entry[1])
  end
end

local function check_choice(item, arms, entry)
  local choice = choice_of(item, entry)
  if (choice.epoch == "best" or choice.top_seeds) and not choice.better then
    check.bad_input("neither more nor less of '%s' is better, so it has no best epoch or seeds; "
      .. 'say best = "high" or "low"', entry[1])
  end
  if choice.epoch ~= "best" then return end
  local tested = tables.find(arms, function(arm) return arm.runs[1].test_id end)
  if tested then
    check.bad_input("'%s' has no best epoch, since a test-time condition is measured on the final weights alone",
      tested.name)
  elseif metrics.about(metrics.parse(entry[1]), item.study).at_the_end then
    check.bad_input("'%s' has no best epoch, since it is measured only when a run ends", entry[1])
  end
  metrics.need_history(item, entry[1])
end

---Before training.
---@param item Item
---@param arms Arm[]
---@param entries (string|table)[]
function quantities.check(item, arms, entries)
  for _, entry in ipairs(tables.map(entries, entry_of)) do
    metrics.check(item, arms, entry[1], entry.split)
    if entry.quoted then check_quotes(item, arms, entry) else check_choice(item, arms, entry) end
  end
end

-- What sets an entry apart from the plain metric is part of its key.
local function key_of(measure, entry)
  local parts = { measure.metric, measure.layer }
  parts[#parts + 1] = entry.split
  parts[#parts + 1] = entry.epoch
  parts[#parts + 1] = entry.top_seeds and ("of_%d_seeds"):format(entry.top_seeds)
  parts[#parts + 1] = entry.quoted and "quoted"
  return table.concat(parts, "_")
end

---@param item Item
---@param measure Measure
---@param entry table? of the item's `metrics`
---@return Quantity
function quantities.new(item, measure, entry)
  entry = entry or { measure.metric }
  local own = { measure = measure, key = key_of(measure, entry), label = entry.label, sources = {} }
  if not entry.quoted then return tables.update(own, choice_of(item, entry)) end
  return tables.update(own, { quoted = entry.quoted, source = entry.source })
end

---One for each entry, or for each of its layers.
---@param page Page
---@param item Item
---@param arms Measured[]
---@param entries (string|table)[]
---@return Quantity[]
function quantities.list(page, item, arms, entries)
  local list, uses = {}, {}
  for _, given in ipairs(entries) do
    local entry = entry_of(given)
    for _, measure in ipairs(metrics.wanted(page, item, arms, entry[1], entry.split)) do
      local quantity = quantities.new(item, measure, entry)
      local count = (uses[quantity.key] or 0) + 1
      uses[quantity.key] = count
      if count > 1 then quantity.key = ("%s (%d)"):format(quantity.key, count) end
      if count == 1 or entry == given then list[#list + 1] = quantity end
    end
  end
  return list
end

---How it was made, for the head of a column.
---@param quantity Quantity
---@return string
function quantities.method(quantity)
  if quantity.quoted then return "quoted" end
  local seeds = quantity.top_seeds and ", best " .. text.count(quantity.top_seeds, "seed") or ""
  return (quantity.epoch or "final") .. " epoch" .. seeds
end

---Numbers that were chosen for being good must say so.
---@param quantity Quantity
---@param arms Measured[]
---@return string?
function quantities.note_on_choice(quantity, arms)
  local most = 0
  for _, arm in ipairs(arms) do most = math.max(most, results.seeds(arm)) end
  local chosen = { quantity.epoch == "best" and "each seed's best epoch" or nil }
  if quantity.top_seeds and quantity.top_seeds < most then
    chosen[#chosen + 1] = ("the best %d of %s"):format(quantity.top_seeds, text.count(most, "seed"))
  end
  return chosen[1] and ("Chosen on the %s split, which flatters these figures: %s."):format(
    metrics.SPLIT_WORDS[quantity.measure.split], table.concat(chosen, ", and "))
end

---The notes on how the numbers were made. Where columns differ in that, each note names its columns.
---@param list Quantity[]
---@param arms Measured[] those that are shown as means
---@return string[]
function quantities.notes(list, arms)
  local measured, sources = tables.filter(list, function(quantity) return not quantity.quoted end), {}
  local alike = tables.group(measured, function(quantity)
    local said = notes.on_intervals(arms, "± is", quantity.spread.words, quantity.top_seeds)
    return table.concat(tables.append(said, { quantities.note_on_choice(quantity, arms) }), " ")
  end)
  local remarks = tables.map(alike, function(group)
    local names = tables.unique(tables.map(group, function(each) return each.label or quantities.method(each) end))
    if group.key == "" then return nil end
    if not alike[2] then return group.key end
    return labels.capital(table.concat(names, "; ")) .. ": " .. group.key:gsub("^%u", string.lower)
  end)
  for _, quantity in ipairs(list) do
    tables.append(sources, quantity.sources)
    if quantity.epoch == "best" then tables.append(remarks, notes.on_previews(arms, quantity.measure)) end
  end
  return tables.append(tables.unique(remarks), { published.note(sources) })
end

return quantities
