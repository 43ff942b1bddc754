-- Successive halving: every candidate trains a little, and the better ones go on. Only the validation
-- split is ever read here.
local MOST_RUNS = require("study.arms").MOST_RUNS
local check = require "check"
local metrics = require "plots.metrics"
local plan = require "study.plan"
local planned = require "store.planned"
local store = require "store.store"
local tables = require "tables"

local tuning = {}

---@class Tuning
---@field validation integer? or else each arm's own
---@field trial Settings?
---@field rungs integer[]?
---@field keep number|(fun(settings: Settings): number)?
---@field score string|(fun(metric: fun(name: string, layer: integer?): number, settings: Settings): number)?
---@field by string|string[]?
---@field search_only boolean

---@class Contest
---@field candidates Arm[]
---@field groups Arm[][] the candidates, as `by` parts them
---@field better "high"|"low" the end of the score that wins
---@field trial Settings what the trials really ran with
---@field rungs integer[]
---@field scores table<Arm, table<integer, number>> by rung's epoch; minus infinity after divergence
---@field winners Arm[]
---@field waiting Arm[] those whose next rung is not stored

-- Far from the seeds 1, 2, ... that the winner then runs on.
local FIRST_TRIAL_SEED = 1001
local STANDARD_KEEP = 1 / 3

local function by_fields(rules)
  return type(rules.by) == "string" and { rules.by } or rules.by or {}
end

-- What `score` and `keep` get.
local function settings_of(arm)
  return tables.merge(arm.labels, planned.values(arm))
end

local function share_kept(rules, arm)
  local keep = rules.keep or STANDARD_KEEP
  if type(keep) == "function" then keep = check.within("tune's keep", keep, settings_of(arm)) end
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

---@param metric fun(name: string, layer: integer?): number
local function score_by(rules, metric, arm)
  local score = rules.score or "accuracy"
  if type(score) == "string" then return metric(metrics.parse(score)) end
  return check.within("tune's score", score, metric, settings_of(arm))
end

local function spec_of(name, layer)
  return name .. (layer and ":" .. tables.show(layer) or "")
end

local function refuse_metric(arm, spec, hint)
  check.bad_input("tune's score: the arm '%s' has no validation metric '%s'%s", arm.name, spec, hint)
end

-- Tries the score on stand-in values, to see what it asks for. Any other fault may be due to those.
local function check_score(rules, arm, rungs)
  local known, asked = {}, {}
  for _, measure in ipairs(planned.measures(arm)) do
    if measure.split == "validation" then known[spec_of(measure.metric, measure.layer)] = true end
  end
  pcall(score_by, rules, function(name, layer)
    asked[#asked + 1] = spec_of(name, layer)
    return 1
  end, arm)
  for _, spec in ipairs(asked) do
    if not known[spec] then refuse_metric(arm, spec, check.suggest(spec, tables.keys(known))) end
    if spec:find "^linear_accuracy" and rungs[1] < arm.epochs then
      refuse_metric(arm, spec, " before its last epoch; say rungs = {}")
    end
  end
end

---@param study Study
---@return Contest
function tuning.plan(study)
  local rules = study.declaration.tuning
  local trial = tables.merge(rules.trial, { validation = rules.validation })
  check.field("tune's trial", "seeds", trial.seeds, "count?")
  local count = math.min(trial.seeds or 1, MOST_RUNS + 1)
  trial.seeds = {}
  for index = 1, count do trial.seeds[index] = FIRST_TRIAL_SEED + index - 1 end
  local candidates, epochs = plan.arms(study, study.declaration.arms, trial), 1
  for _, arm in ipairs(candidates) do
    epochs = math.max(epochs, arm.epochs)
    if planned.field(arm, "validation") == 0 then check.bad_input "tune needs validation above 0" end
    share_kept(rules, arm)
    for _, field in ipairs(by_fields(rules)) do
      if planned.field(arm, field) == nil and not planned.lacks(arm, field) then
        check.bad_input("tune's by: the arm '%s' has no '%s'%s", arm.name, field, check.suggest(field, arm.axes))
      end
    end
  end
  local rungs = tables.map(rules.rungs or { (epochs + 8) // 9, (epochs + 2) // 3 }, function(epoch)
    return epoch < epochs and math.tointeger(epoch) or nil
  end)
  rungs = tables.unique(tables.append(rungs, { epochs }))
  for _, arm in ipairs(candidates) do check_score(rules, arm, rungs) end
  local groups = tables.group(candidates, function(arm)
    return table.concat(tables.map(by_fields(rules), function(by) return tables.show(planned.field(arm, by)) end), "\n")
  end)
  local better = type(rules.score) == "string" and metrics.about((metrics.parse(rules.score))).best or "high"
  return {
    candidates = candidates, groups = groups, better = better, rungs = rungs,
    trial = as_run(rules.trial or {}, candidates),
  }
end

local function score_of_run(study, run, rung)
  local record = store.record(study, run)
  local epoch = record.outcome == "diverged" and math.min(rung, run.arm.epochs) or math.min(rung, record.epochs_done)
  local values = store.values(study, run, epoch, record.outcome == "diverged")
  if not values then return -math.huge end
  local function metric(name, layer)
    local value = (values[store.measure("validation", name, layer)] or {})[epoch]
    return value or refuse_metric(run.arm, spec_of(name, layer), " at epoch " .. epoch)
  end
  local value = score_by(study.declaration.tuning, metric, run.arm)
  if type(value) ~= "number" or value ~= value then check.bad_input "tune's score must return a number" end
  return value
end

local function score_of(study, arm, rung)
  local sum = 0
  for _, run in ipairs(arm.runs) do
    if not store.has(study, run, rung) then return nil end
    sum = sum + score_of_run(study, run, rung)
  end
  return sum / #arm.runs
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
local function without_twins(field, scores)
  return tables.map(tables.group(field, function(arm) return arm.same_as or arm end), function(twins)
    local shared = {}
    for _, arm in ipairs(twins) do scores[arm] = shared end
    return twins[1]
  end)
end

---Plays the contest as far as the store allows.
---@param study Study
---@param contest Contest
---@param train fun(arms: Arm[], last_epoch: integer)? called before each rung is judged
function tuning.play(study, contest, train)
  local rules = study.declaration.tuning
  contest.scores, contest.winners, contest.waiting = {}, {}, {}
  local fields = tables.map(contest.groups, function(group) return without_twins(group, contest.scores) end)
  local sign = contest.better == "low" and -1 or 1
  for index, rung in ipairs(contest.rungs) do
    local entrants = {}
    for _, field in ipairs(fields) do tables.append(entrants, field) end
    if train then train(entrants, rung) end
    fields = tables.map(fields, function(field)
      local waiting = tables.filter(field, function(arm)
        contest.scores[arm][rung] = score_of(study, arm, rung)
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

---The winners as the study declared them: on all the training images, and with its own seeds.
---@param study Study
---@param contest Contest
---@return Arm[]
function tuning.final_arms(study, contest)
  if study.declaration.tuning.search_only or #contest.winners == 0 then return {} end
  return plan.arms(study, tables.map(contest.winners, function(arm) return arm.declared end))
end

return tuning
