-- The table of a `tune`: every candidate's validation score at each rung that it reached.
local notes = require "plots.text.notes"
local planned = require "store.planned"
local tables = require "tables"
local text = require "text"

local function row_of(contest, arm, states)
  local row = { arm = arm.name, note = states[arm] or arm.same_as and "no effect", epochs = arm.epochs }
  row.train_limit = planned.field(arm, "train_limit") > 0 and planned.field(arm, "train_limit") or nil
  for _, rung in ipairs(contest.rungs) do
    local score = contest.scores[arm][rung]
    if score == -math.huge then row.note = "diverged" else row["score_" .. rung] = score end
  end
  return row
end

---@param page Page
---@param contest Contest
return function(page, contest)
  local rules, states = page.study.declaration.tuning, {}
  for _, arm in ipairs(contest.winners) do states[arm] = "winner" end
  for _, arm in ipairs(contest.waiting) do states[arm] = "missing" end
  local columns = { { key = "arm", title = "Candidate", names_row = true } }
  for _, rung in ipairs(contest.rungs) do
    local shorter = tables.find(contest.candidates, function(arm) return arm.epochs < rung end)
    local title = not shorter and "Epoch " .. rung or ("Epoch %d, or its last"):format(rung)
    columns[#columns + 1] = { key = "score_" .. rung, title = title, format = "%.3f" }
  end
  local rows = tables.map(contest.candidates, function(arm) return row_of(contest, arm, states) end)
  tables.append(columns, {
    { key = "epochs", title = "Epochs", format = "%d", shared = function(count) return "epochs=" .. count end },
    { key = "train_limit", title = "Training images", shared = function(count) return "train_limit=" .. count end },
    { key = "note", title = "Note" },
  })
  local remarks = tables.join({ ("Trials ran with %s."):format(tables.show_record(contest.trial)) },
    notes.on_protocol(page.study, contest.candidates))
  if contest.waiting[1] then
    remarks[#remarks + 1] = ("Unfinished: %s missing a rung."):format(text.count(#contest.waiting, "candidate"))
  elseif not contest.winners[1] then
    remarks[#remarks + 1] = "No winner: every candidate that went on diverged."
  end
  page:table("tuning", {
    title = ("%s: %s on held-out training images"):format(page.study.declaration.title or page.study.name,
      type(rules.score) == "function" and "score" or rules.score or "accuracy"),
    columns = columns,
    rows = rows,
    notes = remarks,
  })
end
