-- A study's report: the items that its script declares, made from the store into the study's folder.
local check = require "check"
local fields = require "plots.fields"
local files = require "native.files"
local html = require "plots.text.html"
local kinds = require "plots.kinds"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local mark_duplicates = require "plots.duplicates"
local notes = require "plots.text.notes"
local Page = require "plots.page"
local records = require "plots.records"
local replacement = require "store.replacement"
local results = require "store.results"
local selectors = require "plots.selectors"
local tables = require "tables"
local text = require "text"

local report = { verbs = { subscript = text.subscript } }

---@class Item what a report verb returns: its fields as the script gave them, and these
---@field kind Kind
---@field verb string
---@field place string
---@field given table its fields without those of the style
---@field study Study while it is checked or made
---@field measures Measure[] those that it has asked for, while it is made
---@field file fun(default: string): string its files' name

for verb, kind in pairs(kinds.all) do
  report.verbs[verb] = function(given)
    kinds.check_values(verb, given, kind.all_fields)
    return tables.merge(given, { kind = kind, verb = verb, place = check.caller() or "report" })
  end
end

function report.verbs.style(given)
  kinds.check_values("style", given, looks.STYLE)
  return tables.merge(given, { verb = "style" })
end

---@param given any[]? a study's `report`
---@return Item[]|{ style: table }
function report.check_items(given)
  local items, style = {}, {}
  for _, item in ipairs(given or {}) do
    if type(item) ~= "table" or not (item.kind or item.verb == "style") then
      check.reject("each item of report is one of these, with braces: %s, style",
        table.concat(tables.keys(kinds.all), ", "))
    end
    if item.kind then
      items[#items + 1] = item
    else
      style = tables.merge(style, item, { labels = tables.merge(style.labels, item.labels) })
    end
  end
  local is_default = not given or style.verb and not items[1]
  if is_default then items = { report.verbs.summary {}, report.verbs.curves {} } end
  return tables.update(tables.map(items, function(item) return looks.styled(item, style) end), { style = style })
end

-- A `tune` also gets each kind that shows its trials, unless its report lists that kind.
local function items_of(study)
  local listed, added = study.declaration.report, {}
  for verb, kind in tables.sorted(study.contest and kinds.all or {}) do
    if kind.of_trials and not tables.find(listed, function(item) return item.verb == verb end) then
      added[#added + 1] = looks.styled(report.verbs[verb] {}, listed.style or {})
    end
  end
  return tables.map(tables.join(added, listed), function(item) return tables.merge(item, { study = study }) end)
end

local function within(item, action, ...)
  return check.within(item.place .. ": " .. item.verb, action, ...)
end

local function check_item(item)
  local study = item.study
  if item.kind.of_trials and not study.contest then check.bad_input "only a `tune` has trials to show" end
  selectors.check(study, study.arms, "where", item.where)
  local arms = selectors.pick(item.kind.of_trials and study.contest.candidates or study.arms, item.where)
  kinds.check_names(item, arms)
  for _, axis in ipairs { "x", "y" } do
    local range = item["log_" .. axis] and item[axis .. "_range"]
    if range and range[1] < 0 then check.bad_input("write %s_range = { low, high }, with nothing below zero", axis) end
  end
  if item.kind.check then item.kind.check(item, arms, study) end
end

---Checks that all that a report names can exist, before any arm trains.
---@param study Study
function report.check_fields(study)
  for _, item in ipairs(items_of(study)) do within(item, check_item, item) end
end

-- Makes each table or figure that the item stands for.
local function make(page, item)
  local shown = item.kind.of_trials and page.study.contest.candidates or page.arms
  local parts = fields.parts(selectors.pick(shown, item.where), item.each)
  if not parts[1] and shown[1] then
    page:remark(("Left out: the %s at %s, for which there is no arm."):format(item.verb, item.place))
  end
  for _, arms in ipairs(parts) do
    local part = tables.merge(item, { measures = {} })
    if item.each then
      local label = labels.describe(item, arms.example, item.each)
      part.title = item.title and item.title .. ": " .. label or label
    end
    part.file = function(default) return (item.name or default) .. (item.each and "-" .. arms.key or "") end
    item.kind.make(page, part, arms)
  end
end

local function say_what_is_missing(arms)
  local missing, total = {}, 0
  for _, arm in ipairs(arms) do
    total = total + #arm.runs
    for _, run in ipairs(arm.runs) do
      if run.outcome == "missing" then missing[#missing + 1] = ("%s (seed %d)"):format(arm.name, run.seed) end
    end
  end
  if not missing[1] then return end
  print(("Missing or unfinished: %s of %s, which `dbpc run` would train: %s."):format(
    text.grouped(#missing), text.count(total, "run"), text.some(missing, 12)))
end

---@param study Study
---@param arms Arm[]
---@param options { redraw: boolean }
---@return string[]? # the figures; nil if the folder keeps a fuller report
function report.write(study, arms, options)
  -- Locked before reading, so that of two reports the later one is also the more complete.
  local _ <close> = files.lock(study.folder)
  results.read(study, arms)
  mark_duplicates(arms)
  local page = Page.new(study, arms)
  records.write(page)
  for _, item in ipairs(items_of(study)) do within(item, make, page, item) end
  local figures, failure = page:draw(options.redraw)
  page:write("index.html", html(page))
  if not tables.find(page.parts, function(part) return part.layout end) then
    for _, note in ipairs(notes.on_effect(arms)) do print(note) end
  end
  say_what_is_missing(arms)
  local replaced = replacement.put(page)
  if failure then error(failure, 0) end
  return replaced and figures or nil
end

return report
