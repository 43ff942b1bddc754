-- Trains what the store lacks. Each run gets a fresh process, so one way serves any number of jobs.
local check = require "check"
local files = require "native.files"
local formats = require "native.formats"
local native = require "native.settings"
local processes = require "native.processes"
local store = require "study.store"
local tables = require "tables"
local text = require "text"

local workers = {}

---@class Task: Run[] the runs that share one training, and so differ at most in test-time condition
---@field key string the name of their folder

---Every task, in an order that all processes agree on. Each arm gets its first seed before any gets a second.
---@param arms Arm[]
---@return Task[]
function workers.tasks(arms)
  local runs, place = {}, 1
  while arms[1] do
    for _, arm in ipairs(arms) do runs[#runs + 1] = arm.runs[place] end
    place = place + 1
    arms = tables.filter(arms, function(arm) return arm.runs[place] end)
  end
  return tables.group(runs, store.name)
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
  return tables.filter(task, function(run) return not store.has(study, run, last_epoch) end)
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

local function start(study, lacking, job)
  local run = lacking[1]
  job.id, job.folder, job.parent = run.id, store.folder(study, run), processes.id()
  job.settings = tables.merge({ threads = job.threads }, run.arm.given, { seed = run.seed })
  local outcome = store.record(study, run).outcome
  if (outcome == "done" or outcome == "collapsed") and not files.exists(job.folder .. "/weights.safetensors") then
    text.say("%s: its weights were not kept, and a new test-time condition needs them", job.label)
    job.folder = job.folder .. "/retrained"
  end
  local words, seen = { "dbpc", "worker", formats.to_json(job) }, {}
  for _, each in ipairs(lacking) do
    if each.test_id and not seen[each.test_id] then
      seen[each.test_id] = true
      words[#words + 1] = formats.to_json { settings = each.arm.test, path = store.condition_path(study, each) }
    end
  end
  return processes.start_self(words)
end

-- What another process is working on goes to the back once. The second time, the worker waits for it.
local function next_task(study, queue, last_epoch)
  while queue[queue.at] do
    local task = queue[queue.at]
    queue.at = queue.at + 1
    local lacking = workers.lacking(study, task, last_epoch)
    if lacking[1] and queue.at - 1 <= queue.count and files.is_locked(store.folder(study, task[1])) then
      queue[#queue + 1] = task
    elseif lacking[1] then
      return lacking
    end
  end
end

local function stop_all(active)
  for child in pairs(active) do processes.stop(child) end
  while next(active) do active[processes.wait(false)] = nil end
end

---Trains the tasks to their end, or to `last_epoch`. A failed worker or a signal stops all at a checkpoint.
---@param study Study
---@param tasks Task[]
---@param last_epoch integer?
function workers.train(study, tasks, last_epoch)
  local queue = tables.filter(tasks, function(task) return workers.lacking(study, task, last_epoch)[1] end)
  if #queue == 0 then return end
  queue.at, queue.count = 1, #queue
  text.say("%s: %s to train, %s stored", study.name, text.count(#queue, "run"), text.grouped(#tasks - #queue))
  workers.fetch_data(study, queue)
  local jobs = math.min(study.jobs, #queue)
  local active, running, started = {}, 0, 0
  local _ <close> = setmetatable({}, { __close = function()
    stop_all(active)
    processes.listen(false)
  end })
  while not processes.listen(true) do
    local lacking = running < jobs and next_task(study, queue, last_epoch)
    if lacking then
      started, running = started + 1, running + 1
      local label = ("[%d/%d] %s, seed %d"):format(started, queue.count, lacking[1].arm.name, lacking[1].seed)
      local threads = jobs > 1 and math.max(1, processes.cores() // jobs) or nil
      local job = { label = label, alone = jobs == 1, threads = threads, last_epoch = last_epoch }
      active[start(study, lacking, job)] = label
    elseif running == 0 then
      return
    else
      local child, status = processes.wait(true)
      local label = active[child]
      if label then active[child], running = nil, running - 1 end
      if label and status ~= 0 and not processes.listen(true) then
        local cause = status > 128 and ("was killed by signal %d"):format(status - 128) or "failed"
        local raise = status == 2 and check.bad_input or check.failure
        raise("%s %s; what is stored is kept", label, cause)
      end
    end
  end
  check.failure "stopped; the same command goes on from here"
end

return workers
