-- Trains what the store lacks. Each job is a process that takes one run after another, and keeps its data.
local check = require "check"
local files = require "native.files"
local Forecast = require "study.forecast"
local formats = require "native.formats"
local jobs = require "study.jobs"
local longer = require "study.longer"
local metrics = require "plots.metrics"
local native = require "native.settings"
local migration = require "store.migration"
local own_metrics = require "study.own_metrics"
local planned = require "store.planned"
local processes = require "native.processes"
local runs = require "native.runs"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local workers = {}

local RETRAINED = "/retrained"
local KILLED = 128 + 9

---@class Task: Run[] the runs that share one training, and so differ at most in test-time condition
---@field key string the name of their folder

---Every task, in an order that all processes agree on. Each arm gets its first seed before any gets a second.
---@param arms Arm[]
---@return Task[]
function workers.tasks(arms)
  local all, place = {}, 1
  while arms[1] do
    for _, arm in ipairs(arms) do all[#all + 1] = arm.runs[place] end
    place = place + 1
    arms = tables.filter(arms, function(arm) return arm.runs[place] end)
  end
  return tables.group(all, store.name)
end

---Deals the tasks out to `count` shards, the costliest first. It ignores what is stored, which changes.
---@param tasks Task[]
---@param count integer
---@return table<Task, integer>
function workers.shards(tasks, count)
  local by_cost, shard_of = tables.merge(tasks), {}
  table.sort(by_cost, function(a, b)
    if a[1].arm.operations ~= b[1].arm.operations then return a[1].arm.operations > b[1].arm.operations end
    return a.key < b.key
  end)
  for rank, task in ipairs(by_cost) do shard_of[task] = (rank - 1) % count + 1 end
  return shard_of
end

---@param study Study
---@param task Task
---@param last_epoch integer?
---@return Run[]
function workers.lacking(study, task, last_epoch)
  return tables.filter(task, function(run)
    return not store.has(study, run, last_epoch) or migration.lacks_measurements(study, run)
  end)
end

---@param study Study
---@param tasks Task[]
---@param last_epoch integer?
---@return Task[]
function workers.unfinished(study, tasks, last_epoch)
  return tables.filter(tasks, function(task) return workers.lacking(study, task, last_epoch)[1] end)
end

---Gets each known data set once, rather than in every worker at the same time.
---@param study Study
---@param tasks Task[]
function workers.fetch_data(study, tasks)
  for _, task in ipairs(tasks) do
    local given = task[1].arm.given
    local name = given.data or "mnist"
    if native.is_known_data(name) and not study.fetched[name] then native.fetch(given) end
    study.fetched[name] = true
  end
end

-- Training is repeatable, so a copy of the run goes through the epochs that a metric missed. An earlier copy that
-- is past them is of no use.
local function start_copy(folder, measured)
  local _ <close> = files.lock(folder)
  local copy = folder .. RETRAINED
  if files.exists(copy .. "/run.json") and runs.record(copy).epochs_done > measured and not files.is_locked(copy) then
    files.remove_folder(copy)
  end
  return copy
end

---@return boolean # whether the job only catches up, and the task needs a further one
local function send(worker, study, lacking, job)
  local run = tables.find(lacking, function(each) return not each.test_id end) or lacking[1]
  job.id, job.folder = run.id, store.folder(study, run)
  local home, shorter = job.folder, {}
  local threads = jobs.fixed_threads(run.arm) or job.threads
  job.settings = tables.merge(run.arm.given, { threads = threads, seed = run.seed, rule = run.rule })
  local outcome = store.record(study, run).outcome
  local unmeasured, measured = store.unmeasured(study, run, job.last_epoch)
  if unmeasured then
    text.say("%s: it is trained again, since a newer metric is needed of its earlier epochs", job.label)
    job.folder, job.last_epoch, lacking = start_copy(job.folder, measured), unmeasured, {}
  elseif (outcome == "done" or outcome == "collapsed") and not files.exists(job.folder .. "/weights.safetensors") then
    text.say("%s: its weights were not kept, and a new test-time condition or metric needs them", job.label)
    job.folder = job.folder .. RETRAINED
  elseif outcome == "missing" then
    shorter = longer.find(study, run) or {}
    if shorter.words then text.say("%s: %s", job.label, shorter.words) end
    job.shorter = shorter.folder
  elseif outcome == "running" and run.arm.metrics[1] then
    shorter = longer.find(study, run) or {} -- it may have stopped before it took over that run's own metrics
  end
  job.metrics = own_metrics.request(run.arm, home, shorter.folder)
  local tested = tables.filter(lacking, function(each) return each.test_id end)
  job.conditions = tested[1] and tables.map(tables.group(tested, function(each) return each.test_id end), function(same)
    return { id = same.key, settings = same[1].arm.test, path = store.condition_path(study, same[1]) }
  end)
  worker:send((formats.to_json(job):gsub("\n", "")))
  return unmeasured ~= nil
end

-- What another process is working on goes to the back once. The second time, the worker waits for it.
local function put_off(queue, task)
  queue[#queue + 1], queue.was_put_off[task] = task, true
end

local function next_task(study, queue, last_epoch, forecast)
  while queue[queue.at] do
    local task = queue[queue.at]
    queue.at = queue.at + 1
    local lacking = workers.lacking(study, task, last_epoch)
    if not lacking[1] then
      forecast:drop(task)
    elseif not queue.was_put_off[task] and files.is_locked(store.folder(study, task[1])) then
      put_off(queue, task)
    else
      return task, lacking
    end
  end
end

---@param tasks Task[]
---@return integer # how many GPUs a machine needs for them
function workers.gpus_for(tasks)
  local count = 0
  for _, task in ipairs(tasks) do
    local number = (task[1].arm.given.device or ""):match "^cuda:?(%d*)$"
    if number then count = math.max(count, (math.tointeger(number) or 0) + 1) end
  end
  return count
end

local function measures_its_cost(task)
  return tables.find(planned.products(task[1].arm).metrics, function(row) return metrics.about(row.name).cost end)
end

-- Runs that are timed must not disturb each other, and runs on one GPU would only take turns.
local function count_jobs(study, queue)
  if tables.find(queue, function(task) return task[1].speed end) then
    if (study.jobs or 1) > 1 then text.say("%s compares speeds, so its runs take turns", study.name) end
    return 1
  end
  if study.jobs then return math.min(study.jobs, #queue) end
  if workers.gpus_for(queue) > 0 or tables.find(queue, measures_its_cost) then return 1 end
  return jobs.choose(study, queue)
end

---@class Seat a worker, and what it is busy with
---@field worker userdata
---@field threads integer its share of the cores
---@field task Task?
---@field label string?
---@field catches_up boolean?

---@return Seat[] # closing it stops every worker at a checkpoint
local function seat_workers(count)
  local seats = setmetatable({}, { __close = function(seats)
    for _, seat in ipairs(seats) do
      if seat.task then seat.worker:stop() end
    end
    for _, seat in ipairs(seats) do
      if seat.worker then seat.worker:finish() end
    end
    processes.listen(false)
  end })
  for place = 1, count do seats[place] = { threads = jobs.share_of(processes.cores(), count, place) } end
  return seats
end

-- A seat is idle only when no task is left for it. Each change costs a checkpoint, so it must double the threads.
local function share_idle_cores(busy)
  for place, seat in ipairs(busy) do
    local share = jobs.share_of(processes.cores(), #busy, place)
    if share >= 2 * seat.threads then
      seat.threads = share
      seat.worker:offer(share)
    end
  end
end

local function may_grow(task)
  return not (jobs.fixed_threads(task[1].arm) or measures_its_cost(task)) and workers.gpus_for { task } == 0
end

local function blame(seat)
  local status = seat.worker:finish()
  if processes.listen(true) then return end
  local cause = status > 128 and ("was killed by signal %d"):format(status - 128) or "failed"
  if status == KILLED then cause = cause .. ", as happens when the memory runs out (fewer --jobs need less)" end
  local raise = status == 2 and check.bad_input or check.failure
  raise("%s %s; what is stored is kept", seat.label, cause)
end

---Trains the tasks to their end, or to `last_epoch`. A failed worker or a signal stops all at a checkpoint.
---@param study Study
---@param tasks Task[]
---@param last_epoch integer?
function workers.train(study, tasks, last_epoch)
  local queue = workers.unfinished(study, tasks, last_epoch)
  if #queue == 0 then return end
  queue.at, queue.count, queue.was_put_off = 1, #queue, {}
  text.say("%s: %s to train, %s stored", study.name, text.count(#queue, "run"), text.grouped(#tasks - #queue))
  workers.fetch_data(study, queue)
  local forecast = Forecast.new(study, queue, last_epoch)
  local count, started, caught_up = count_jobs(study, queue), 0, {}
  local seats <close> = seat_workers(count)
  while not processes.listen(true) do
    for _, seat in ipairs(seats) do
      local task, lacking
      if not seat.task then task, lacking = next_task(study, queue, last_epoch, forecast) end
      if task then
        started = started + (caught_up[task] and 0 or 1)
        seat.worker = seat.worker or processes.start_worker()
        seat.task = task
        seat.label = ("[%d/%d] %s, seed %d"):format(started, queue.count, lacking[1].arm.name, lacking[1].seed)
        seat.catches_up = send(seat.worker, study, lacking, {
          label = seat.label, jobs = count, threads = count > 1 and seat.threads or nil, grows = may_grow(task),
          last_epoch = last_epoch, pace = forecast:start(task), waits = queue.was_put_off[task],
        })
      end
    end
    local busy = tables.filter(seats, function(seat) return seat.task end)
    if not busy[1] then return end
    share_idle_cores(busy)
    local place, answer = processes.wait(tables.map(busy, function(seat) return seat.worker end))
    local task = place and busy[place].task
    if answer == "busy" then -- two commands chose it before either had locked it
      forecast:cancel(task)
      put_off(queue, task)
      started, busy[place].task = started - (caught_up[task] and 0 or 1), nil
    elseif answer == "done" then
      forecast:finish(task)
      longer.note(study, task[1])
      if busy[place].catches_up and not caught_up[task] then queue[#queue + 1], caught_up[task] = task, true end
      busy[place].task = nil
    elseif place then
      blame(busy[place])
    end
  end
  check.failure "stopped; the same command goes on from here"
end

return workers
