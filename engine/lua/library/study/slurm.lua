-- `dbpc run --slurm`: a job array whose tasks are shards, and a job that reports once they have ended.
-- A requeued task runs the same command again, and so resumes.
local check = require "check"
local files = require "native.files"
local processes = require "native.processes"
local tables = require "tables"
local text = require "text"
local workers = require "study.workers"

local slurm = {}

-- Slurm's default MaxArraySize allows no higher index.
local MOST_TASKS = 1000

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
local function submit(study, request, job, command, options)
  local folder = study.folder .. "/slurm"
  local script = ("%s/%s.sh"):format(folder, job)
  files.create_folder(folder)
  files.write(script, "#!/bin/sh\nexport OPENBLAS_NUM_THREADS=1\nexec " .. command .. "\n")
  local log = ("%s/%s-%s.log"):format(folder:gsub("%%", "%%%%"), job, job == "train" and "%A_%a" or "%j")
  local words = { "sbatch", "--job-name=dbpc-" .. study.name, "--requeue", "--open-mode=append", "--output=" .. log }
  for word in (request.options.sbatch or ""):gmatch "%S+" do words[#words + 1] = word end
  tables.append(words, options)
  local status, output = processes.execute(tables.append(words, { "--parsable", (assert(files.absolute(script))) }))
  local id = status == 0 and ("\n" .. output):match ".*\n(%d+)"
  return id or check.failure("sbatch did not accept %s: %s", script, (output:gsub("%s+$", "")))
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

---@param study Study
---@param request Request
---@param tasks Task[]
---@return boolean # whether anything was left to submit
function slurm.submit(study, request, tasks)
  local count = math.min(MOST_TASKS, (#tasks + study.jobs - 1) // study.jobs)
  local shard_of, needed = workers.shards(tasks, count), {}
  -- The later rungs of `tune` are not known yet, and any shard may help with them.
  local lacking = tables.filter(tasks, function(task) return study.contest or workers.lacking(study, task)[1] end)
  if #lacking == 0 then return false end
  for _, task in ipairs(lacking) do needed[shard_of[task]] = true end
  workers.fetch_data(study, lacking) -- compute nodes often have no network
  local train = ('%s --shard "$SLURM_ARRAY_TASK_ID/%d"'):format(command_line(study, request, "run"), count)
  local array = submit(study, request, "train", train, { "--array=" .. ranges(tables.keys(needed)) })
  print(("Submitted job array %s with %s."):format(array, text.count(#tables.keys(needed), "task")))
  local report = command_line(study, request, "report")
  local last = submit(study, request, "report", report, { "--dependency=afterany:" .. array })
  print(("Submitted job %s, which then reports in %s. The logs are in its folder slurm."):format(last, study.folder))
  return true
end

return slurm
