-- How many runs train at once, and with how many threads. Runs side by side use the cores better than the threads of
-- one run do. So every core gets a run of its own, and the last runs take over the cores that fall idle.
local inputs = require "study.inputs"
local planned = require "store.planned"
local processes = require "native.processes"
local tables = require "tables"

local jobs = {}

-- The rest is for measuring, for a study's own metrics, and for other programs.
local SHARE_OF_MEMORY = 0.6
-- The limit of the setting `threads`.
local MOST_THREADS = 256

---@param cores integer
---@param count integer of jobs
---@param place integer from 1
---@return integer # the threads of that job
function jobs.share_of(cores, count, place)
  return math.max(1, math.min(MOST_THREADS, (cores + count - place) // count))
end

---@param arm Arm
---@return integer? # its threads, if the study has fixed them
function jobs.fixed_threads(arm)
  local threads = planned.settings(arm).threads
  return threads > 0 and threads or nil
end

-- Each worker has its own copy of the data.
local function most_in_memory(study, arms)
  local largest = 1
  for _, arm in ipairs(arms) do
    local given = tables.merge(arm.given, { threads = jobs.fixed_threads(arm) or 1 })
    local fits, bytes = pcall(processes.memory_for, given, inputs.description(study, given))
    largest = math.max(largest, fits and bytes or math.huge)
  end
  return math.floor(SHARE_OF_MEMORY * processes.memory() / largest)
end

---@param study Study
---@param tasks Task[] that train on the CPU
---@return integer
function jobs.choose(study, tasks)
  local arms, count = tables.unique(tables.map(tasks, function(task) return task[1].arm end)), #tasks
  for _, arm in ipairs(arms) do count = math.min(count, processes.cores() // (jobs.fixed_threads(arm) or 1)) end
  return count > 1 and math.max(1, math.min(count, most_in_memory(study, arms))) or 1
end

return jobs
