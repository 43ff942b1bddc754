-- tuning {}: every candidate of a `tune`, with its validation score at each rung that it reached.
local columns = require "plots.columns"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local records = require "plots.records"
local tables = require "tables"
local text = require "text"
local tuned = require "plots.tuned"

local function edges_of(arm)
  local edges = tables.map(tuned.choices(arm), function(chosen)
    return chosen.edge and chosen.edge .. " " .. chosen.axis
  end)
  return edges[1] and table.concat(edges, ", ")
end

local function row_of(item, contest, arm, states)
  local row = { arm = arm.name, note = states[arm] or arm.duplicate_of and "no effect", epochs = arm.epochs }
  row.shown, row.edge = { arm = labels.given(item, arm.name) }, states[arm] == "winner" and edges_of(arm) or nil
  row.train_limit = planned.field(arm, "train_limit") > 0 and planned.field(arm, "train_limit") or nil
  for _, rung in ipairs(contest.rungs) do
    local score = contest.scores[arm][rung]
    if score == -math.huge then row.note = tuned.failure(arm) else row["score_" .. rung] = score end
  end
  return row
end

-- Three decimals, or as many as give the largest score three digits.
local function format_of(contest)
  local largest = 0
  for _, by_rung in pairs(contest.scores or {}) do
    for _, score in pairs(by_rung) do largest = math.max(largest, score > -math.huge and math.abs(score) or 0) end
  end
  if largest == 0 or largest >= 0.1 then return "%.3f" end
  return largest < 1e-5 and "%.2e" or ("%%.%df"):format(2 - math.floor(math.log(largest, 10)))
end

local function columns_of(contest)
  local scores = tables.map(contest.rungs, function(rung)
    return { key = "score_" .. rung, title = tuned.rung_title(contest, rung), format = format_of(contest) }
  end)
  return tables.join({ { key = "arm", title = "Candidate", names_row = true } }, scores, {
    { key = "epochs", title = "Epochs", format = "%d", shared = function(count) return "epochs=" .. count end },
    { key = "train_limit", title = "Training images", shared = function(count) return "train_limit=" .. count end },
    { key = "note", title = "Note" },
    { key = "edge", title = "Edge of its grid", optional = true },
  })
end

local function notes_on(page, item, arms, rows)
  local contest = page.study.contest
  local remarks = tables.join({ ("Trials ran with %s."):format(tables.show_record(contest.trial)) },
    notes.on_protocol(page.study, arms), notes.on_default_outputs(item, arms), item.notes)
  if tables.find(rows, function(row) return row.edge end) then
    remarks[#remarks + 1] = "Where a winner lies at the edge of its grid, a better value may lie beyond it."
  end
  if contest.waiting[1] then
    remarks[#remarks + 1] = ("Unfinished: %s missing a rung."):format(text.count(#contest.waiting, "candidate"))
  elseif not contest.winners[1] then
    remarks[#remarks + 1] = "No winner: every candidate that went on diverged, or had no finite score."
  end
  return remarks
end

local function make(page, item, arms)
  local study, contest, states = page.study, page.study.contest, {}
  for _, arm in ipairs(contest.winners) do states[arm] = "winner" end
  for _, arm in ipairs(contest.waiting) do states[arm] = "missing" end
  local rows = tables.map(arms, function(arm) return row_of(item, contest, arm, states) end)
  local shown = columns_of(contest)
  for _, axis in ipairs(records.axes(arms, tables.map(shown, function(column) return column.key end))) do
    shown[#shown + 1] = { key = axis.key }
    for at, arm in ipairs(arms) do rows[at][axis.key] = planned.field(arm, axis.field) end
  end
  local score = tuned.measure(study) and study.declaration.tuning.score or "score"
  page:table(item, "tuning", {
    title = item.title or ("%s: %s on held-out training images"):format(study.declaration.title or study.name, score),
    columns = shown, rows = rows, notes = notes_on(page, item, arms, rows),
  })
end

local function check_item(item, arms, study)
  tuned.check_split(item)
  columns.check_hidden(item, arms, columns_of(study.contest))
end

return {
  help = "Lists each candidate of a `tune`, with its score at each rung. Its CSV file has a column for each axis.",
  of_trials = true, shares = { looks.TABLE }, fields = {}, check = check_item, make = make,
}
