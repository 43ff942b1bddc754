-- How many runs train at once. Runs side by side use the cores better than the threads of one run do, so long as
-- there are runs enough, of about one size, and the memory holds them.
local inputs = require "study.inputs"
local planned = require "store.planned"
local processes = require "native.processes"
local tables = require "tables"

local jobs = {}

-- Amdahl's law, for one step: this share of it, and this many multiply-adds' worth of time, cannot be shared out.
local SERIAL_SHARE, SERIAL_OPERATIONS = 0.04, 1e7
-- The rest is for measuring, for a study's own metrics, and for other programs.
local SHARE_OF_MEMORY = 0.6
-- Beyond so many runs a core, how the last ones fall out no longer matters.
local RUNS_WORTH_PLANNING = 40

---@class Load a run, as far as scheduling goes
---@field work number multiply-adds that are left
---@field step number those of one batch
---@field threads integer? if the study has fixed them

---@param cores integer
---@param count integer of jobs
---@param place integer from 1
---@return integer # the threads of that job
function jobs.share_of(cores, count, place)
  return math.max(1, (cores + count - place) // count)
end

local function duration(load, threads)
  local serial = SERIAL_SHARE + (1 - SERIAL_SHARE) * SERIAL_OPERATIONS / (SERIAL_OPERATIONS + load.step)
  return load.work * (serial + (1 - serial) / (load.threads or threads))
end

-- Each run goes, in turn, to the job that is free first.
local function makespan(loads, cores, count)
  local busy_until = {}
  for place = 1, count do busy_until[place] = 0 end
  for _, load in ipairs(loads) do
    local first = 1
    for place = 2, count do
      if busy_until[place] < busy_until[first] then first = place end
    end
    busy_until[first] = busy_until[first] + duration(load, jobs.share_of(cores, count, first))
  end
  return math.max(table.unpack(busy_until))
end

---The number of jobs that ends soonest.
---@param loads Load[] in the order in which they start
---@param cores integer
---@param most integer that the memory holds
---@return integer
function jobs.fastest(loads, cores, most)
  for _, load in ipairs(loads) do most = math.min(most, cores // (load.threads or 1)) end
  most = math.max(1, math.min(most, #loads))
  if #loads > RUNS_WORTH_PLANNING * cores then return most end
  local best, soonest = 1, math.huge
  for count = 1, most do
    local ends = makespan(loads, cores, count)
    if ends < soonest then best, soonest = count, ends end
  end
  return best
end

local function load_of(arm, work)
  local settings = planned.settings(arm)
  local steps = math.max(1, arm.epochs * arm.train_images / settings.batch)
  return { work = work, step = arm.operations / steps, threads = settings.threads > 0 and settings.threads or nil }
end

-- Each worker has its own copy of the data.
local function most_in_memory(study, arms)
  local largest = 1
  for _, arm in ipairs(arms) do
    local given = tables.merge({ threads = 1 }, arm.given)
    local fits, bytes = pcall(processes.memory_for, given, inputs.description(study, given))
    largest = math.max(largest, fits and bytes or math.huge)
  end
  return math.floor(SHARE_OF_MEMORY * processes.memory() / largest)
end

---@param study Study
---@param tasks Task[] that train on the CPU
---@param work table<Task, number> multiply-adds that each has left
---@return integer
function jobs.choose(study, tasks, work)
  local loads = tables.map(tasks, function(task) return load_of(task[1].arm, work[task]) end)
  local count = jobs.fastest(loads, processes.cores(), #loads)
  if count == 1 then return 1 end
  local arms = tables.unique(tables.map(tasks, function(task) return task[1].arm end))
  return jobs.fastest(loads, processes.cores(), math.min(count, most_in_memory(study, arms)))
end

return jobs
