-- A study's report: the items that its script declares, made from the store into the study's folder.
local check = require "check"
local fields = require "plots.fields"
local files = require "native.files"
local html = require "plots.text.html"
local keeping = require "store.keeping"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local mark_repeats = require "plots.repeats"
local notes = require "plots.text.notes"
local Page = require "plots.page"
local records = require "plots.records"
local results = require "store.results"
local selectors = require "plots.selectors"
local tables = require "tables"
local text = require "text"
local tuning_table = require "plots.tuning_table"

local report = { verbs = { subscript = text.subscript } }

---@class Item what a report verb returns: its fields as the script gave them, and these
---@field kind Kind
---@field verb string
---@field place string
---@field measures Measure[] those that it has asked for, while it is made
---@field file fun(standard: string): string its files' name

---@class Kind
---@field fields table<string, string> its own, as `check.fields` takes them
---@field check fun(item: Item, arms: Arm[], study: Study) before any training
---@field make fun(page: Page, item: Item, arms: Measured[])

---@type table<string, Kind>
local kinds = {
  summary = require "plots.tables.summary",
  comparison = require "plots.tables.comparison",
  contrast = require "plots.tables.contrast",
  curves = require "plots.figures.curves",
  lines = require "plots.figures.lines",
  heatmap = require "plots.figures.heatmap",
  tradeoff = require "plots.figures.tradeoff",
  confusion = require "plots.figures.confusion",
  filters = require "plots.figures.filters",
  reconstructions = require "plots.figures.reconstructions",
  generated = require "plots.figures.generated",
  latent = require "plots.figures.latent",
}

local COMMON_FIELDS = {
  name = "string?", title = "string?", where = selectors.TYPES .. "?", each = "string?", split = "string?",
}
local SPLITS = { train = true, validation = true, test = true }

for verb, kind in pairs(kinds) do
  report.verbs[verb] = function(given)
    check.fields(verb, given, tables.merge(COMMON_FIELDS, kind.fields))
    looks.check(given)
    if given.split and not SPLITS[given.split] then check.reject "split is train, validation or test" end
    return tables.merge(given, { kind = kind, verb = verb, place = check.caller() or "report" })
  end
end

function report.verbs.style(given)
  looks.check(check.fields("style", given, looks.STYLE))
  return tables.merge(given, { verb = "style" })
end

---@param given any[]? a study's `report`
---@return Item[]
function report.check_items(given)
  local items, style = {}, {}
  for _, item in ipairs(given or {}) do
    if type(item) ~= "table" or not (kinds[item.verb] or item.verb == "style") then
      check.reject("each item of report is one of these, with braces: %s, style",
        table.concat(tables.keys(kinds), ", "))
    end
    if item.kind then
      items[#items + 1] = item
    else
      style = tables.merge(style, item, { labels = tables.merge(style.labels, item.labels) })
    end
  end
  if not given or style.verb and not items[1] then items = { report.verbs.summary {}, report.verbs.curves {} } end
  return tables.map(items, function(item) return looks.styled(item, style) end)
end

local function within(item, action, ...)
  return check.within(item.place .. ": " .. item.verb, action, ...)
end

---Checks that all that a report names can exist, before any arm trains.
---@param study Study
function report.check_fields(study)
  for _, item in ipairs(study.declaration.report) do
    within(item, function()
      selectors.check(study, study.arms, "where", item.where)
      local arms = selectors.pick(study.arms, item.where)
      fields.check(arms, tables.append({ item.each }, { item.panels }))
      item.kind.check(item, arms, study)
    end)
  end
end

-- Makes each table or figure that the item stands for.
local function make(page, item)
  local parts = fields.parts(selectors.pick(page.arms, item.where), item.each)
  if not parts[1] and page.arms[1] then
    page:remark(("Left out: the %s at %s, for which there is no arm."):format(item.verb, item.place))
  end
  for _, arms in ipairs(parts) do
    local part = tables.merge(item, { measures = {} })
    if item.each then
      local label = labels.describe(item, arms.example, item.each)
      part.title = item.title and item.title .. ": " .. label or label
    end
    part.file = function(standard) return (item.name or standard) .. (item.each and "-" .. arms.key or "") end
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
  mark_repeats(arms)
  local page = Page.new(study, arms)
  records.write(page)
  if study.contest then tuning_table(page, study.contest) end
  for _, item in ipairs(study.declaration.report) do within(item, make, page, item) end
  local figures, failure = page:draw(options.redraw)
  page:write("index.html", html(page))
  if not tables.find(page.parts, function(part) return part.layout end) then
    for _, note in ipairs(notes.on_effect(arms)) do print(note) end
  end
  say_what_is_missing(arms)
  local replaced = keeping.put(page)
  if failure then error(failure, 0) end
  return replaced and figures or nil
end

return report
