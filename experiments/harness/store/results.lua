-- What the store holds for a study's arms, as samples over seeds.
local metrics = require "native.metrics"
local statistics = require "store.statistics"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local results = {}

---@class Result: Run
---@field outcome "done"|"collapsed"|"diverged"|"missing"
---@field epochs_done integer
---@field final_epoch integer the one whose weights the run ended with: the best, if it stopped on validation
---@field diverged_in integer? an epoch after that one, in which it diverged
---@field core_seconds number? the processor time of training; nil if a GPU did any of it
---@field values Values? only if the run reached its end
---@field batches Values? by batch, if it measured every so many

---@class Measured: Arm
---@field runs Result[]
---@field counts table<string, integer> of runs, by outcome
---@field measures Measure[]
---@field original Measured? an earlier arm with the same results
---@field without_effect string[]? what differs between the two
---@field seed integer? if it stands for one run of an arm

local NO_RUNS = { done = 0, collapsed = 0, diverged = 0, missing = 0 }
local SPLIT_ORDER = { test = 1, validation = 2, train = 3 }

local function measure_before(a, b)
  if a.split ~= b.split then return (SPLIT_ORDER[a.split] or 0) < (SPLIT_ORDER[b.split] or 0) end
  if a.metric ~= b.metric then return a.metric < b.metric end
  return (a.layer or 0) < (b.layer or 0)
end

local function read_run(study, run)
  local has, record = store.has(study, run)
  run.outcome, run.epochs_done = has and record.outcome or "missing", record.epochs_done
  run.final_epoch, run.diverged_in = record.final_epoch or record.epochs_done, record.diverged_in
  run.core_seconds = has and store.core_seconds(record) or nil
  if not has or record.outcome == "diverged" then return end
  run.values = store.values(study, run, run.final_epoch, run.test_id ~= nil)
  if not run.values then -- inference at test time can diverge too
    run.outcome = "diverged"
    return
  end
  run.batches = not run.test_id and store.batch_values(study, run) or nil
end

---Reads every run. A collapsed one counts like any other; a diverged one has no final value to count.
---@param study Study
---@param arms Arm[] they become Measured
function results.read(study, arms)
  for _, arm in ipairs(arms) do
    local seen = {}
    arm.counts, arm.measures = tables.merge(NO_RUNS), {}
    for _, run in ipairs(arm.runs) do
      read_run(study, run)
      arm.counts[run.outcome] = arm.counts[run.outcome] + 1
      for measure in pairs(run.values or {}) do
        if not seen[measure] then seen[measure], arm.measures[#arm.measures + 1] = true, measure end
      end
    end
    table.sort(arm.measures, measure_before)
  end
end

local complements = {}
for _, row in ipairs(metrics.list()) do complements[row.name] = row.complement_of end

---A measure by epoch or by batch. No run stores the error, which is what the accuracy leaves of 100%.
---@param values Values?
---@param measure Measure?
---@return table<integer, number>
function results.history(values, measure)
  if not (values and measure) then return {} end
  if not complements[measure.metric] then return values[measure] or {} end
  local history = {}
  for at, value in pairs(values[store.measure(measure.split, complements[measure.metric], measure.layer)] or {}) do
    history[at] = 100 - value
  end
  return history
end

---@class Choice how values are picked by their own merit; without one, every seed gives its final value
---@field better "high"|"low"
---@field epoch "final"|"best"?
---@field top_seeds integer?

local function is_better(choice, value, other)
  if choice.better == "high" then return value > other end
  return value < other
end

---@param run Result
---@param measure Measure?
---@param choice Choice?
---@return number?
function results.value(run, measure, choice)
  local history = results.history(run.values, measure)
  local value = history[run.final_epoch]
  for _, other in pairs(choice and choice.epoch == "best" and history or {}) do
    if not value or is_better(choice, other, value) then value = other end
  end
  return value
end

---The paired differences of two arms, over the seeds that both have.
---@param arm Measured
---@param reference Measured
---@param measure Measure
---@param choice Choice? of the epoch
---@return Estimate
function results.difference(arm, reference, measure, choice)
  local by_seed = {}
  for _, run in ipairs(reference.runs) do by_seed[run.seed] = results.value(run, measure, choice) end
  return statistics.estimate(tables.map(arm.runs, function(run)
    local value = results.value(run, measure, choice)
    return value and by_seed[run.seed] and value - by_seed[run.seed]
  end))
end

---An arm for each of its seeds.
---@param arm Measured
---@return Measured[]
function results.apart(arm)
  return tables.map(arm.runs, function(run)
    local counts = tables.merge(NO_RUNS, { [run.outcome] = 1 })
    return setmetatable({ runs = { run }, seed = run.seed, counts = counts }, { __index = arm })
  end)
end

---@param arm Measured
---@param measure Measure?
---@param choice Choice?
---@return Estimate
function results.estimate(arm, measure, choice)
  local sample = tables.map(arm.runs, function(run) return results.value(run, measure, choice) end)
  if choice and choice.top_seeds then
    table.sort(sample, function(a, b) return is_better(choice, a, b) end)
    sample = table.move(sample, 1, choice.top_seeds, 1, {})
  end
  return statistics.estimate(sample)
end

---The cost of training. An arm that only borrows another's runs has none of its own.
---@param arm Measured
---@return Estimate
function results.core_seconds(arm)
  local own = not arm.duplicate_of and arm.runs or {}
  return statistics.estimate(tables.map(own, function(run) return run.values and run.core_seconds end))
end

---@param arm Measured
---@return integer # the seeds that reached their end
function results.seeds(arm)
  return arm.counts.done + arm.counts.collapsed
end

---@param arm Measured
---@param outcomes string[]? those to mention, if not all
---@return string? # such as "1 of 3 runs diverged"
function results.trouble(arm, outcomes)
  local notes = tables.map(outcomes or { "diverged", "collapsed", "missing" }, function(outcome)
    local count = arm.counts[outcome]
    return count > 0 and ("%d of %s %s"):format(count, text.count(#arm.runs, "run"), outcome) or nil
  end)
  return notes[1] and table.concat(notes, ", ")
end

return results
