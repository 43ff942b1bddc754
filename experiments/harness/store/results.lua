-- What the store holds for a study's arms, as samples over seeds.
local statistics = require "store.statistics"
local store = require "store.store"
local tables = require "tables"
local text = require "text"

local results = {}

---@class Result: Run
---@field outcome "done"|"collapsed"|"diverged"|"missing"
---@field epochs_done integer
---@field core_seconds number? of training: wall time by threads; nil if a GPU did any of it
---@field values Values? only if the run reached its end
---@field batches Values? by batch, if it measured every so many

---@class Measured: Arm
---@field runs Result[]
---@field counts table<string, integer> of runs, by outcome
---@field measures Measure[]
---@field repeats Measured? an earlier arm with the same results
---@field idle string[]? what differs between the two
---@field seed integer? if it stands for one run of an arm

local NO_RUNS = { done = 0, collapsed = 0, diverged = 0, missing = 0 }
local SPLIT_ORDER = { test = 1, validation = 2, train = 3 }

local function measure_before(a, b)
  if a.split ~= b.split then return (SPLIT_ORDER[a.split] or 0) < (SPLIT_ORDER[b.split] or 0) end
  if a.metric ~= b.metric then return a.metric < b.metric end
  return (a.layer or 0) < (b.layer or 0)
end

---Reads every run. A collapsed one counts like any other; a diverged one has no final value to count.
---@param study Study
---@param arms Arm[] they become Measured
function results.read(study, arms)
  for _, arm in ipairs(arms) do
    local seen = {}
    arm.counts, arm.measures = tables.merge(NO_RUNS), {}
    for _, run in ipairs(arm.runs) do
      local has, record = store.has(study, run)
      run.outcome, run.epochs_done = has and record.outcome or "missing", record.epochs_done
      local timed = has and record.train_seconds and not store.used_gpu(record)
      run.core_seconds = timed and record.train_seconds * (record.threads or 1) or nil
      if has and record.outcome ~= "diverged" then
        run.values = store.values(study, run, record.epochs_done, run.test_id ~= nil)
        if not run.values then run.outcome = "diverged" end -- inference at test time can diverge too
        run.batches = run.values and not run.test_id and store.batch_values(study, run) or nil
      end
      arm.counts[run.outcome] = arm.counts[run.outcome] + 1
      for measure in pairs(run.values or {}) do
        if not seen[measure] then seen[measure], arm.measures[#arm.measures + 1] = true, measure end
      end
    end
    table.sort(arm.measures, measure_before)
  end
end

---A measure by epoch or by batch. The error is what the accuracy leaves.
---@param values Values?
---@param measure Measure?
---@return table<integer, number>
function results.history(values, measure)
  if not (values and measure) or values[measure] or measure.metric ~= "error" then
    return values and values[measure] or {}
  end
  local errors = {}
  for at, accuracy in pairs(values[store.measure(measure.split, "accuracy", measure.layer)] or {}) do
    errors[at] = 100 - accuracy
  end
  return errors
end

---@param run Result
---@param measure Measure?
---@param epoch integer? the last, if not given
---@return number?
function results.value(run, measure, epoch)
  return results.history(run.values, measure)[epoch or run.epochs_done]
end

---The paired differences of two arms, over the seeds that both have.
---@param arm Measured
---@param reference Measured
---@param measure Measure
---@return Estimate
function results.difference(arm, reference, measure)
  local by_seed = {}
  for _, run in ipairs(reference.runs) do by_seed[run.seed] = results.value(run, measure) end
  return statistics.estimate(tables.map(arm.runs, function(run)
    local value = results.value(run, measure)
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
---@param epoch integer?
---@return Estimate
function results.estimate(arm, measure, epoch)
  return statistics.estimate(tables.map(arm.runs, function(run) return results.value(run, measure, epoch) end))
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
