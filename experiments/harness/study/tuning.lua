-- Successive halving: every candidate trains a little, and the better ones go on.
local MOST_RUNS = require("study.arms").MOST_RUNS
local check = require "check"
local list_of_fields = require("plots.fields").list
local metrics = require "plots.metrics"
local plan = require "study.plan"
local planned = require "store.planned"
local score = require "study.score"
local store = require "store.runs"
local tables = require "tables"

local tuning = {}

---@class Tuning
---@field validation integer? or else each arm's own
---@field trial Settings?
---@field rungs integer[]?
---@field keep number|(fun(settings: Settings): number)?
---@field score string|(fun(metric: function, settings: Settings): number)?
---@field by string|string[]?
---@field search_only boolean

---@class Contest
---@field candidates Arm[]
---@field groups Arm[][] the candidates, as `by` parts them
---@field better "high"|"low" the end of the score that wins
---@field trial Settings what the trials really ran with
---@field rungs integer[]
---@field scores table<Arm, table<integer, number>> by rung's epoch; minus infinity if it has none that is finite
---@field winners Arm[]
---@field waiting Arm[] those whose next rung is not stored

-- Far from the seeds 1, 2, ... that the winner then runs on.
local FIRST_TRIAL_SEED = 1001
local DEFAULT_KEEP = 1 / 3

local function share_kept(rules, arm)
  local keep = rules.keep or DEFAULT_KEEP
  if type(keep) == "function" then keep = check.within("tune's keep", keep, score.settings_of(arm)) end
  if type(keep) == "number" and keep > 0 and keep <= 1 then return keep end
  check.bad_input "tune's keep is the share of arms that go on: above 0, and at most 1"
end

-- The quick scale and the command line win over what the script says.
local function as_run(trial, candidates)
  local used = { seeds = trial.seeds }
  for key in pairs(tables.merge(trial, { validation = true })) do
    local values = tables.unique(tables.map(candidates, function(arm)
      local value = planned.field(arm, key)
      if value ~= nil then return tables.brief(value) end
    end))
    if values[1] then used[key] = table.concat(values, "/") end
  end
  return used
end

local function plan_candidates(study, rules)
  local trial = tables.merge(rules.trial, { validation = rules.validation })
  check.field("tune's trial", "seeds", trial.seeds, "count?")
  local count = math.min(trial.seeds or 1, MOST_RUNS + 1)
  trial.seeds = {}
  for index = 1, count do trial.seeds[index] = FIRST_TRIAL_SEED + index - 1 end
  local candidates = plan.arms(study, study.declaration.arms, trial)
  for _, arm in ipairs(candidates) do
    if planned.field(arm, "validation") == 0 then check.bad_input "tune needs validation above 0" end
    share_kept(rules, arm)
    for _, field in ipairs(list_of_fields(rules.by)) do
      if planned.field(arm, field) == nil and not planned.lacks(arm, field) then
        check.bad_input("tune's by: the arm '%s' has no '%s'%s", arm.name, field, check.suggest(field, arm.axes))
      end
    end
  end
  return candidates
end

-- A trial never measures the test set, nor reconstructions unless they are needed. One that has measured more
-- has another id and the same score, so it serves if it is stored.
local function skip_measurements(study, arm, reconstructs)
  local declared = arm.given
  local variants = tables.map(reconstructs and { "test" } or { "test reconstructions", "test" }, function(skip)
    return tables.merge(declared, { skip = skip })
  end)
  local leanest
  for _, given in ipairs(tables.append(variants, { declared })) do
    if pcall(plan.change, study, arm, given) then -- early stopping may need what is skipped
      if store.record(study, arm.runs[1]).outcome ~= "missing" then return end
      leanest = leanest or given
    end
  end
  plan.change(study, arm, leanest)
end

-- Early stopping measures its best epoch again, on all the images. A preview's score at that rung would then change.
local function forgo_previews(study, arm)
  local settings = planned.settings(arm)
  local has_previews = 0 < settings.preview and settings.preview < settings.validation
  if settings.patience > 0 and has_previews then plan.change(study, arm, tables.merge(arm.given, { preview = 0 })) end
end

local function plan_rungs(rules, candidates, asks)
  local epochs = 1
  for _, arm in ipairs(candidates) do epochs = math.max(epochs, arm.epochs) end
  local must_end = tables.find(asks, function(ask) return ask.is_final end)
  local default = must_end and {} or { (epochs + 8) // 9, (epochs + 2) // 3 }
  local early = tables.filter(rules.rungs or default, function(epoch) return epoch < epochs end)
  return tables.unique(tables.append(tables.map(early, function(epoch) return math.tointeger(epoch) end), { epochs }))
end

---@param study Study
---@return Contest
function tuning.plan(study)
  local rules = study.declaration.tuning
  local candidates, asks_of, asks = plan_candidates(study, rules), {}, {}
  rules.score = rules.score or metrics.foremost(candidates)
  for _, arm in ipairs(candidates) do
    asks_of[arm] = score.asks(rules, arm)
    tables.append(asks, tables.join(asks_of[arm], { arm.goal }))
  end
  local rungs = plan_rungs(rules, candidates, asks)
  local own_metrics, reconstructs = score.needs(study, asks)
  for _, arm in ipairs(candidates) do
    arm.metrics, arm.tested = own_metrics, {}
    if reconstructs and rungs[2] then forgo_previews(study, arm) end
    skip_measurements(study, arm, reconstructs)
    for _, ask in ipairs(asks_of[arm]) do
      if ask.condition then
        local key = tables.show_record(ask.condition)
        arm.tested[key] = check.within("tune's score", plan.tested, study, arm, ask.condition)
      end
    end
    score.check(arm, asks_of[arm], rungs[1])
  end
  local groups = tables.group(candidates, function(arm)
    local values = tables.map(list_of_fields(rules.by), function(by) return tables.show(planned.field(arm, by)) end)
    return table.concat(values, "\n")
  end)
  for _, group in ipairs(groups) do score.check_units(group, asks_of[group[1]]) end
  return {
    candidates = candidates, groups = groups, better = score.better(study), rungs = rungs,
    trial = as_run(rules.trial or {}, candidates),
  }
end

---The arms to train and measure, so that these candidates can be scored.
---@param candidates Arm[]
---@return Arm[]
function tuning.trials(candidates)
  local arms = {}
  for _, arm in ipairs(candidates) do tables.append(arms, score.measured_arms(arm)) end
  return arms
end

-- The best `count`, still in the study's order, which also settles ties.
local function best_of(field, scores, rung, count, sign)
  local ranked, place = tables.filter(field, function(arm) return scores[arm][rung] > -math.huge end), {}
  for index, arm in ipairs(field) do place[arm] = index end
  table.sort(ranked, function(a, b)
    if scores[a][rung] ~= scores[b][rung] then return sign * scores[a][rung] > sign * scores[b][rung] end
    return place[a] < place[b]
  end)
  local best = table.move(ranked, 1, math.min(count, #ranked), 1, {})
  table.sort(best, function(a, b) return place[a] < place[b] end)
  return best
end

-- Candidates that share their runs take one place, and have the same scores.
local function without_duplicates(field, scores)
  return tables.map(tables.group(field, function(arm) return arm.duplicate_of or arm end), function(duplicates)
    local shared = {}
    for _, arm in ipairs(duplicates) do scores[arm] = shared end
    return duplicates[1]
  end)
end

---Plays the contest as far as the store allows.
---@param study Study
---@param contest Contest
---@param train fun(arms: Arm[], last_epoch: integer)? called before each rung is judged
function tuning.play(study, contest, train)
  local rules = study.declaration.tuning
  contest.scores, contest.winners, contest.waiting = {}, {}, {}
  local fields = tables.map(contest.groups, function(group) return without_duplicates(group, contest.scores) end)
  local sign = contest.better == "low" and -1 or 1
  for index, rung in ipairs(contest.rungs) do
    local entrants = {}
    for _, field in ipairs(fields) do tables.append(entrants, field) end
    if train then train(tuning.trials(entrants), rung) end
    fields = tables.map(fields, function(field)
      local waiting = tables.filter(field, function(arm)
        contest.scores[arm][rung] = score.of(study, arm, rung)
        return not contest.scores[arm][rung]
      end)
      tables.append(contest.waiting, waiting)
      if waiting[1] or not field[1] then return nil end
      local count = index == #contest.rungs and 1 or math.ceil(#field * share_kept(rules, field[1]) - 1e-9)
      return best_of(field, contest.scores, rung, math.max(1, count), sign)
    end)
  end
  for _, field in ipairs(fields) do tables.append(contest.winners, field) end
end

---The winners as the study declared them, with its own seeds.
---@param study Study
---@param contest Contest
---@return Arm[]
function tuning.final_arms(study, contest)
  if study.declaration.tuning.search_only or #contest.winners == 0 then return {} end
  return plan.arms(study, tables.map(contest.winners, function(arm) return arm.declared end))
end

return tuning
