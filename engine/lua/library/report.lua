-- A study's report: the items that its script declares, made from the store into the study's folder.
local check = require "check"
local fields = require "report.fields"
local files = require "native.files"
local keeping = require "report.keeping"
local Page = require "report.page"
local results = require "report.results"
local tables = require "tables"
local text = require "text"
local tuning_table = require "report.tuning_table"
local write_records = require "report.records"

local report = { verbs = {} }

---@class Item what a report verb returns: its fields as the script gave them, and these
---@field kind Kind
---@field verb string
---@field place string
---@field file fun(standard: string): string its files' name

---@class Kind
---@field fields table<string, string> its own, as `check.fields` takes them
---@field check fun(item: Item, arms: Arm[], study: Study)? before any training
---@field make fun(page: Page, item: Item, arms: Measured[])

---@type table<string, Kind>
local kinds = {
  summary = require "report.items.summary",
  comparison = require "report.items.comparison",
  contrast = require "report.items.contrast",
  curves = require "report.items.curves",
  lines = require "report.items.lines",
  heatmap = require "report.items.heatmap",
  tradeoff = require "report.items.tradeoff",
  reconstructions = require "report.items.reconstructions",
  generated = require "report.items.generated",
  latent = require "report.items.latent",
}

local COMMON_FIELDS = {
  name = "string?", title = "string?", where = "string|table?", each = "string?", split = "string?",
}
local SPLITS = { train = true, validation = true, test = true }

for verb, kind in pairs(kinds) do
  report.verbs[verb] = function(given)
    check.fields(verb, given, tables.merge(COMMON_FIELDS, kind.fields))
    if given.title and not text.is_label(given.title) then check.reject("title must be %s", text.LABEL_RULE) end
    if given.split and not SPLITS[given.split] then check.reject "split is train, validation or test" end
    return tables.merge(given, { kind = kind, verb = verb, place = check.caller() or "report" })
  end
end

---@param items any[]? a study's `report`
---@return Item[]
function report.check_items(items)
  for _, item in ipairs(items or {}) do
    if type(item) ~= "table" or not kinds[item.verb] then
      check.reject("each item of report is one of these, with braces: %s", table.concat(tables.keys(kinds), ", "))
    end
  end
  return items or { report.verbs.summary {}, report.verbs.curves {} }
end

-- Calls `action` for each table or figure that the item stands for.
local function for_each_part(item, arms, action)
  for _, group in ipairs(fields.group(fields.select(arms, item.where), item.each)) do
    local part = tables.merge(item)
    if item.each then
      part.suffix = group.key
      part.title = item.title and item.title .. ": " .. group.key or group.key
    end
    check.within(item.place .. ": " .. item.verb, action, part, group)
  end
end

---Checks the names in a report against the arms, before any of them trains.
---@param study Study
function report.check_fields(study)
  for _, item in ipairs(study.declaration.report) do
    check.within(item.place .. ": " .. item.verb, function()
      fields.check(study.arms, item.each)
      fields.check_selector(study, study.arms, "where", item.where)
    end)
    if item.kind.check then
      for_each_part(item, study.arms, function(part, arms) item.kind.check(part, arms, study) end)
    end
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
  local page = Page.new(study, arms, options.redraw)
  write_records(page)
  if study.contest then tuning_table(page, study.contest) end
  for _, item in ipairs(study.declaration.report) do
    for_each_part(item, arms, function(part, chosen)
      part.file = function(standard) return (part.name or standard) .. (part.suffix and "-" .. part.suffix or "") end
      item.kind.make(page, part, chosen)
    end)
  end
  say_what_is_missing(arms)
  local replaced = keeping.put(page)
  if page.failure then error(page.failure, 0) end
  return replaced and page.figures or nil
end

return report
