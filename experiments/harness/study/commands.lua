-- `dbpc run` and `dbpc report`, and finding a study's run for `dbpc eval`.
local check = require "check"
local dry_run = require "study.dry_run"
local opening = require "study.opening"
local rehearsal = require "study.rehearsal"
local report = require "plots.report"
local reports = require "store.reports"
local slurm = require "study.slurm"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"
local tuning = require "study.tuning"
local workers = require "study.workers"

local commands = {}

local MOST_SHARDS = 1000000

local function read_shard(typed)
  if not typed then return nil end
  local index, count = typed:match "^(.+)/(.+)$"
  if not index then check.bad_input("write --shard I/N, such as 1/3, not '%s'", typed) end
  count = opening.whole_number("N in --shard I/N", count, MOST_SHARDS)
  return { index = opening.whole_number("I in --shard I/N", index, count), count = count }
end

local function share_of(tasks, shard)
  if not shard then return tasks end
  local shard_of = workers.shards(tasks, shard.count)
  return tables.filter(tasks, function(task) return shard_of[task] == shard.index end)
end

-- A rung cannot be judged before it is whole, so after its own share a shard
-- helps with the rest, or waits for it.
local function arms_to_report(study, training)
  if not study.contest then return study.arms end
  tuning.play(study, study.contest, training and function(entrants, last_epoch)
    local tasks = workers.tasks(opening.chosen(entrants, training.only))
    workers.train(study, share_of(tasks, training.shard), last_epoch)
    workers.train(study, tasks, last_epoch)
  end)
  return tuning.final_arms(study, study.contest)
end

local function rehearse(study, tasks, first_rung)
  local arms = {}
  for _, task in ipairs(workers.unfinished(study, tasks, first_rung)) do
    for _, run in ipairs(task) do arms[#arms + 1] = run.arm end
  end
  local has_finals = study.contest and not study.declaration.tuning.search_only
  rehearsal.play(tables.unique(tables.join(arms, arms[1] and has_finals and study.arms or nil)))
end

local function write_report(study, arms, redraw)
  local figures = reports.file_report(study, function() return report.write(study, arms, { redraw = redraw }) end)
  if not figures then return end
  print(("Tables%s are in %s"):format(figures[1] and " and figures" or "", study.folder)
    .. (figures[1] and ": " .. text.some(figures, 12) or ""))
end

---@param request Request
function commands.run(request)
  local options = request.options
  local shard = read_shard(options.shard)
  if options.slurm and shard then check.bad_input "--slurm makes the shards itself; leave out --shard" end
  local submission = slurm.read_options(options)
  local study = opening.open(request, (options["dry-run"] or options.slurm or shard) and "plan" or "train")
  if not study then return end
  opening.must_choose(study, options.only)
  local contest = study.contest
  local tasks = workers.tasks(opening.chosen(contest and tuning.trials(contest.candidates) or study.arms, options.only))
  local first_rung = contest and contest.rungs[1]
  if study.declaration.metrics[1] and not shard then rehearse(study, tasks, first_rung) end
  if options["dry-run"] then
    dry_run(study, share_of(tasks, shard), first_rung)
    if contest then
      print(("That is the first rung of tuning. Arms are judged after epochs %s; the better ones go on."):format(
        table.concat(contest.rungs, ", ")))
    end
    return
  end
  reports.announce(study, true)
  if submission and slurm.submit(study, request, submission, tasks) then return end
  local arms = arms_to_report(study, { shard = shard, only = options.only })
  workers.train(study, share_of(workers.tasks(opening.chosen(arms, options.only)), shard))
  if shard and workers.unfinished(study, workers.tasks(arms))[1] then
    return text.say("Shard %d/%d is done. The last one to end writes the report.", shard.index, shard.count)
  end
  write_report(study, arms, false)
end

---@param request Request
function commands.report(request)
  local study = opening.open(request, "report")
  for key, value in tables.sorted(study.last_typed or {}) do
    if request.settings[key] == nil and study.typed[key] ~= value then
      text.say("The last run had %s=%s, and this report has not, as it was given its own key=value.", key, value)
    end
  end
  write_report(study, arms_to_report(study), true)
end

local function only_arm(study, arms, wanted)
  local named = tables.filter(arms, function(arm) return arm.name == wanted end)
  local chosen = named[1] and named or opening.chosen(arms, wanted)
  if #chosen == 1 then return chosen[1] end
  if not arms[1] then check.bad_input("%s has no winner yet, or trains none; `dbpc run` it first", study.path) end
  local names = tables.map(chosen[1] and chosen or arms, function(arm) return ("'%s'"):format(arm.name) end)
  local fault = chosen[1] and "choose one arm with --arm" or ("there is no arm '%s'"):format(wanted)
  check.bad_input("%s: %s; it has %s", study.path, fault, text.some(names, 12))
end

---The stored run of one arm and seed, as the last `dbpc run` of the study planned it.
---@param request Request with the options `arm` and `seed`
---@return { folder: string, test: Settings? } # and the arm's test-time condition
function commands.run_of_arm(request)
  local study, seed = opening.open(request, "report"), request.options.seed
  local arm = only_arm(study, arms_to_report(study), request.options.arm)
  local run = tables.find(arm.runs, function(each) return not seed or each.seed == tonumber(seed) end)
  if not run then
    local seeds = tables.map(arm.runs, function(each) return tostring(each.seed) end)
    check.bad_input("the arm '%s' has no seed %s; it has %s", arm.name, seed, text.some(seeds, 12))
  end
  local outcome = store.record(study, run).outcome
  if outcome == "missing" or outcome == "running" then
    check.bad_input("the arm '%s', seed %d, is not trained yet at scale=%s; `dbpc run` the study first", arm.name,
      run.seed, study.scale)
  end
  text.say("The arm '%s', seed %d, at scale=%s is %s", arm.name, run.seed, study.scale, store.folder(study, run))
  return { folder = store.folder(study, run), test = arm.test }
end

return commands
