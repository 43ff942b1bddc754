-- `dbpc run --slurm`: a job array whose tasks are shards, and a job that reports once they have ended.
-- A requeued task runs the same command again, and so resumes.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local opening = require "study.opening"
local sbatch = require "study.sbatch"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"
local workers = require "study.workers"

local slurm = {}

local MOST_TASKS = 1000000
local SCRIPT_START = "#!/bin/sh\nexport OPENBLAS_NUM_THREADS=1\nexec "

---@class Submission
---@field train string[] options for sbatch
---@field parsed SbatchOption[] the same
---@field report string[] the user's options for the report job
---@field gpus string[] the user's options that ask for GPUs
---@field throttle integer?
---@field tasks integer?

---@param options table<string, string|boolean>
---@return Submission? # nil without --slurm
function slurm.read_options(options)
  for _, name in ipairs { "sbatch", "sbatch-report", "throttle", "tasks" } do
    if options[name] and not options.slurm then check.bad_input("--%s needs --slurm", name) end
  end
  if not options.slurm then return nil end
  local words = sbatch.words(options.sbatch)
  local parsed = sbatch.options(words)
  if tables.find(parsed, function(option) return option.name:find "^ar" end) then
    check.bad_input "dbpc makes the array itself; --throttle N limits its running tasks, and --tasks N its size"
  end
  return {
    train = words, parsed = parsed, report = sbatch.words(options["sbatch-report"]), gpus = sbatch.gpus_asked(parsed),
    throttle = opening.whole_number("--throttle", options.throttle, MOST_TASKS),
    tasks = opening.whole_number("--tasks", options.tasks, MOST_TASKS),
  }
end

local function command_line(study, request, command)
  local words = { assert(files.absolute "/proc/self/exe"), command, "--results", study.results }
  for key, value in tables.sorted(tables.merge(request.settings, { scale = study.scale })) do
    words[#words + 1] = key .. "=" .. value
  end
  words[#words + 1] = (study.path:find "^/" and "" or "./") .. study.path
  for _, option in ipairs(command == "run" and { "jobs", "only" } or {}) do
    if request.options[option] then words[#words + 1] = ("--%s=%s"):format(option, request.options[option]) end
  end
  return table.concat(tables.map(words, text.for_shell), " ")
end

-- With exec, the signal at the time limit reaches the program, which then writes a checkpoint.
local function submit(study, job, command, options, anywhere)
  local folder = study.home .. "/slurm"
  local script = ("%s/%s.sh"):format(folder, job)
  while files.exists(script) and files.read(script):sub(1, #SCRIPT_START) ~= SCRIPT_START do
    script = script:gsub("sh$", "dbpc.sh") -- the user's own stays
  end
  files.write(script, SCRIPT_START .. command .. "\n")
  local log = ("%s/%s-%s.log"):format(folder:gsub("%%", "%%%%"), job, job == "train" and "%A_%a" or "%j")
  local usual = { "--job-name=dbpc-" .. study.name, "--requeue", "--open-mode=append", "--output=" .. log }
  return sbatch.submit(tables.append(usual, options), assert(files.absolute(script)), anywhere)
end

-- Takes what `submit` gives.
local function accepted(what, id, answer)
  return id or check.failure("sbatch did not accept %s: %s", what, answer)
end

-- The option that asks for the GPUs that the tasks need, unless the user has.
local function gpus_to_add(submission, tasks)
  local count = workers.gpus_for(tasks)
  return { count > 0 and not submission.gpus[1] and sbatch.gres_with_gpus(submission.parsed, count) or nil }
end

---@param indices integer[] rising
---@return string # such as "1-3,7"
local function ranges(indices)
  local parts, first = {}, indices[1]
  for at, index in ipairs(indices) do
    if indices[at + 1] ~= index + 1 then
      parts[#parts + 1], first = first == index and tostring(index) or first .. "-" .. index, indices[at + 1]
    end
  end
  return table.concat(parts, ",")
end

-- What a task of an array is to leave in the store. A further test-time condition is further work.
local function work_of(run)
  return store.name(run) .. (run.test_id and "/" .. store.short(run.test_id) or "")
end

-- Each array leaves a list of its work, slurm/train-ARRAY.csv. Studies share runs, so the lists of all count.
local function queued_work(study)
  local queued, is_queued = {}, nil
  for _, name in ipairs(files.list(study.results)) do
    local folder = ("%s/%s/slurm"):format(study.results, name)
    for _, list in ipairs(files.list(folder)) do
      local array = list:match "^train%-(%d+)%.csv$"
      is_queued = is_queued or array and sbatch.queue()
      for _, row in ipairs(array and csv.records(csv.read(folder .. "/" .. list)) or {}) do
        if is_queued(array, row.task) then queued[row.work] = array end
      end
    end
  end
  return queued
end

local function submit_array(study, request, submission, tasks, fresh)
  local at_once = study.jobs or 1
  local count = math.min(submission.tasks or sbatch.most_tasks(), (#tasks + at_once - 1) // at_once)
  local shard_of, needed, rows = workers.shards(tasks, count), {}, {}
  for _, task in ipairs(fresh) do
    needed[shard_of[task]] = true
    for _, run in ipairs(task) do rows[#rows + 1] = { task = shard_of[task], work = work_of(run) } end
  end
  workers.fetch_data(study, fresh) -- compute nodes often have no network
  local indices = ranges(tables.keys(needed)) .. (submission.throttle and "%" .. submission.throttle or "")
  local command = ('%s --shard "$SLURM_ARRAY_TASK_ID/%d"'):format(command_line(study, request, "run"), count)
  local options = tables.join(submission.train, gpus_to_add(submission, fresh), { "--array=" .. indices })
  local array = accepted("the job array", submit(study, "train", command, options))
  files.write(("%s/slurm/train-%s.csv"):format(study.home, array), csv.format({ "task", "work" }, rows))
  print(("Submitted job array %s with %s."):format(array, text.count(#tables.keys(needed), "task")))
  return array
end

-- Nodes with GPUs often refuse a job that asks for none, and a report needs none. So it goes to the cluster's default
-- nodes then. Only where that is refused does it follow the training, with a GPU.
local function place_report(study, submission, command, gpus, dependency)
  local function options(same_nodes, resources)
    return tables.join(sbatch.for_report(submission.parsed, same_nodes), resources, submission.report, { dependency })
  end
  local job = gpus[1] and submit(study, "report", command, options(false), true)
  return job or accepted("the job that reports, whose options --sbatch-report gives",
    submit(study, "report", command, options(true, gpus)))
end

-- One job reports, however often the same command is repeated while it waits.
local function submit_report(study, request, submission, arrays, gpus)
  local command, after = command_line(study, request, "report"), table.concat(tables.keys(arrays), ":")
  local receipt = ("%s/slurm/.report-%s"):format(study.home, store.short(files.digest(command)))
  local awaited = files.exists(receipt) and files.read(receipt) or ""
  local unawaited = tables.filter(tables.keys(arrays), function(array)
    return not awaited:find("%f[%d]" .. array .. "%f[%D]")
  end)
  if not unawaited[1] then return end
  local job = place_report(study, submission, command, gpus, "--dependency=afterany:" .. after)
  files.write(receipt, after .. "\n")
  print(("Submitted job %s, which then reports in %s. The logs are in its folder slurm."):format(job, study.home))
end

---@param study Study
---@param request Request
---@param submission Submission
---@param tasks Task[]
---@return boolean # whether anything is left for Slurm to do
function slurm.submit(study, request, submission, tasks)
  -- The later rungs of `tune` are not known yet, and any shard may help with them.
  local function lacking(task) return study.contest and task or workers.lacking(study, task) end
  local unfinished = study.contest and tasks or workers.unfinished(study, tasks)
  if not unfinished[1] then return false end
  local _ <close> = files.lock(study.home .. "/slurm")
  local queued, arrays = queued_work(study), {}
  local fresh = tables.filter(unfinished, function(task)
    return tables.filter(lacking(task), function(run)
      local array = queued[work_of(run)]
      if array then arrays[array] = true end
      return not array
    end)[1]
  end)
  if next(arrays) then
    print(("Already in the queue: %s, in job array %s."):format(
      text.count(#unfinished - #fresh, "run"), table.concat(tables.keys(arrays), ", ")))
  end
  if fresh[1] then arrays[submit_array(study, request, submission, tasks, fresh)] = true end
  submit_report(study, request, submission, arrays, tables.join(submission.gpus, gpus_to_add(submission, unfinished)))
  return true
end

return slurm
