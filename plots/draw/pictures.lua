-- The files that single runs leave for figures: finding them, and keeping a copy of those that are shown.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local labels = require "plots.text.labels"
local metrics = require "plots.metrics"
local planned = require "store.planned"
local selectors = require "plots.selectors"
local store = require "store.runs"
local tables = require "tables"

local pictures = {}

local MOST_ARMS = 30

---What a run's files have for the label of an image that has none.
pictures.NO_LABEL = -1

---@class Kind
---@field needs string? of a figure that is made from a run's file of the same name: what an arm must have to give it
---@field of_the_weights boolean? that file shows the weights alone, which no test-time condition changes

local function able(arms, item)
  local drawing = tables.filter(arms, function(arm) return planned.draws(arm)[item.verb] end)
  return tables.map(tables.group(drawing, function(arm)
    return item.kind.of_the_weights and arm.runs[1].id or arm
  end), function(group) return group[1] end)
end

---Before training: a figure that none of the arms can give is a slip.
---@param item Item
---@param arms Arm[]
---@param study Study
function pictures.check(item, arms, study)
  if (item.split or "test") ~= "test" then check.bad_input "runs keep this figure only for the test split" end
  if arms[1] and not able(arms, item)[1] and not selectors.are_altered(study) then
    check.bad_input("no arm here can give this figure: it needs %s%s", item.kind.needs,
      metrics.skipped(arms, "test") and ', and a figure of test images cannot go with skip = "test"' or "")
  end
end

local function file_of(run, item)
  local is_tested = run.test_id and not item.kind.of_the_weights
  return (is_tested and "test-" .. store.short(run.test_id) .. "." or "") .. item.verb .. ".csv"
end

local function absence_of(study, run, item)
  local folder = store.folder(study, run)
  local remedy = "`dbpc run` makes it from the stored weights."
  if not files.exists(folder .. "/weights.safetensors") then
    remedy = "Remove that folder to have the run trained again."
  elseif file_of(run, item):find "^test" then
    remedy = ("Remove %s, and `dbpc run` measures again, with no training."):format(store.condition_path(study, run))
  end
  return ("%s has no %s"):format(folder, file_of(run, item)), remedy
end

---The rows of one of a run's files. The report keeps a copy, so that a store can be shared without any.
---@param page Page
---@param run Result
---@param item Item
---@param trim (fun(rows: number[][], header: string[], copy: string?): string)? gives a copy of only what is shown
---@return number[][]?, string[]? header
function pictures.read(page, run, item, trim)
  local study, name = page.study, file_of(run, item)
  local copy = ("run-%s-%s"):format(store.short(run.id), name)
  local places = {
    store.folder(study, run) .. "/" .. name, study.folder .. "/" .. copy, (study.home or study.folder) .. "/" .. copy,
  }
  local path = run.values and tables.find(places, files.exists)
  if not path then return nil end
  local rows, header = csv.read(path)
  for _, row in ipairs(rows) do
    for at, cell in ipairs(row) do row[at] = tonumber(cell) or check.bad_input("%s is damaged", path) end
  end
  if not rows[1] then return nil end
  page:write(copy, trim and trim(rows, header, page.files[copy]) or files.read(path))
  return rows, header
end

---Calls `draw` for each arm that can give the item's figure, with a name for its files and a title.
---@param page Page
---@param item Item
---@param arms Measured[]
---@param draw fun(arm: Measured, name: string, label: string?): boolean? whether its runs have the file
function pictures.for_each(page, item, arms, draw)
  local shown = able(arms, item)
  if not shown[1] then page:remark(("Left out: %s, which needs %s."):format(item.file(item.verb), item.kind.needs)) end
  if #shown > MOST_ARMS then
    page:remark(("Only the first %d arms get a figure of %s."):format(MOST_ARMS, item.verb))
  end
  local name_of = labels.namer(item, shown, { item.each })
  for _, arm in ipairs(table.move(shown, 1, MOST_ARMS, 1, {})) do
    local name = item.file(item.verb) .. (item.panels and "" or "-" .. arm.name)
    local drawn = draw(arm, name, name_of(arm) ~= "" and name_of(arm) or nil)
    if not drawn and arm.runs[1].values then
      page:lack(name, absence_of(page.study, arm.runs[1], item))
    elseif not drawn and arm.runs[1].outcome == "diverged" then
      page:remark(("Left out: %s of %s, whose first seed diverged."):format(item.verb, arm.name))
    end
  end
end

---@param item Item
---@param label string?
---@return string?
function pictures.title(item, label)
  if item.title and label then return item.title .. ": " .. label end
  return item.title or label
end

return pictures
