-- Talking to Slurm: its options, its limits and its queue.
local check = require "check"
local processes = require "native.processes"
local tables = require "tables"
local text = require "text"

local sbatch = {}

local DEFAULT_ARRAY_SIZE, REPORT_MINUTES = 1001, 30

-- Options that say when a job runs and who pays for it, those that choose its nodes, and those that ask for GPUs.
local ADMINISTRATIVE = {
  "account", "begin", "chdir", "clusters", "comment", "exclude", "export", "hold", "mail-type", "mail-user", "nice",
  "wckey",
}
local CHOOSING_NODES = { "constraint", "partition", "qos", "reservation" }
local ASKING_FOR_GPUS = { "gres", "gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task", "tres-per-task" }
local LONG_NAMES = {
  A = "account", a = "array", b = "begin", C = "constraint", D = "chdir", G = "gpus", H = "hold", M = "clusters",
  p = "partition", q = "qos", t = "time", x = "exclude",
}

---Splits as a shell does, at spaces that no quote or backslash protects. Nothing is expanded.
---@param line string?
---@return string[]
function sbatch.words(line)
  local words, word, quote, escaped = {}, nil, nil, false
  for character in ((line or "") .. " "):gmatch "." do
    if escaped then
      local kept = quote and not character:find '[\\"$`]' and "\\" or ""
      word, escaped = word .. kept .. character, false
    elseif character == "\\" and quote ~= "'" then
      word, escaped = word or "", true
    elseif character == quote or not quote and character:find "['\"]" then
      word, quote = word or "", not quote and character or nil
    elseif quote or character:find "%S" then
      word = (word or "") .. character
    else
      words[#words + 1], word = word, nil
    end
  end
  if word then check.bad_input("the options for sbatch have a quote that is not closed: %s", line) end
  return words
end

---@class SbatchOption: string[] its words
---@field name string? the long one, perhaps cut short
---@field value string?

---@param words string[]
---@return SbatchOption[]
function sbatch.options(words)
  local options = {}
  for _, word in ipairs(words) do
    local name, value = word:match "^%-%-([^=]+)=?(.*)"
    if not name and word:find "^%-%a" then name, value = LONG_NAMES[word:sub(2, 2)] or word, word:sub(3) end
    if name then
      options[#options + 1] = { word, name = name, value = value }
    elseif options[1] then
      table.insert(options[#options], word)
      options[#options].value = word
    else
      check.bad_input("'%s' is not an option of sbatch", word)
    end
  end
  return options
end

local function variable_of(name)
  return "SBATCH_" .. name:upper():gsub("%-", "_")
end

-- The last such option wins, and any wins over the environment.
local function value_of(options, name)
  local value = os.getenv(variable_of(name))
  for _, option in ipairs(options) do
    if option.name == name then value = option.value end
  end
  return value ~= "" and value or nil
end

---The options by which the user has asked for GPUs, there or in the environment.
---@param options SbatchOption[]
---@return string[]
function sbatch.gpus_asked(options)
  return tables.map(ASKING_FOR_GPUS, function(name)
    local value = value_of(options, name)
    if not value then return nil end
    local is_gpu = name:find "^gpus" or value:find "gpu" or value:find "%f[%w]shard" or value:find "%f[%w]mps"
    return is_gpu and ("--%s=%s"):format(name, value) or nil
  end)
end

---A second --gres would replace the user's, so this one has their other resources too.
---@param options SbatchOption[]
---@param count integer
---@return string
function sbatch.gres_with_gpus(options, count)
  local theirs = value_of(options, "gres")
  local others = theirs and theirs:lower() ~= "none" and theirs .. "," or ""
  return ("--gres=%sgpu:%d"):format(others, count)
end

-- From M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. Zero and words mean no limit.
local function minutes_of(time)
  local hours, minutes = time:match "^(%d+):(%d+):%d+$"
  local total = hours and 60 * hours + minutes + 1 or tonumber(time:match "^(%d+):?%d*$" or "")
  return total ~= 0 and total or math.huge
end

-- sbatch takes any start of a name.
local function is_among(option, names)
  return tables.find(names, function(name) return name:sub(1, #option.name) == option.name end)
end

---The report job takes one core and little time.
---@param training SbatchOption[]
---@param same_nodes boolean whether it goes where the training does
---@return string[]
function sbatch.for_report(training, same_nodes)
  local words = { "--ntasks=1", "--cpus-per-task=1" }
  for _, option in ipairs(training) do
    if option.name == "time" then -- some clusters demand one
      words[#words + 1] = "--time=" .. (minutes_of(option.value) < REPORT_MINUTES and option.value or REPORT_MINUTES)
    elseif is_among(option, ADMINISTRATIVE) or same_nodes and is_among(option, CHOOSING_NODES) then
      tables.append(words, option)
    end
  end
  return words
end

-- The answer is a convenience: without it sbatch still refuses what is too large, and locks keep a run from
-- being trained twice.
local function ask(words, otherwise)
  local started, status, output = pcall(processes.execute, words)
  if started and status == 0 then return output end
  text.say("%s gave no answer, so %s", words[1], otherwise)
  return ""
end

---@return integer # the most tasks that an array counted from 1 may have
function sbatch.most_tasks()
  local config = ask({ "scontrol", "show", "config" }, "Slurm's default MaxArraySize is assumed")
  local size = math.tointeger(config:match "MaxArraySize%s*=%s*(%d+)") or DEFAULT_ARRAY_SIZE
  local most = math.tointeger(config:match "max_array_tasks=(%d+)") or size
  return math.max(1, math.min(DEFAULT_ARRAY_SIZE - 1, size - 1, most))
end

---@return fun(array: string, index: string): boolean # whether that task of the user's waits or runs
function sbatch.queue()
  local listed = {}
  local squeue = { "squeue", "--me", "--all", "--array", "--noheader", "--format=%i" }
  local output = ask(squeue, "runs may be submitted twice")
  for id in output:gmatch "%S+" do listed[id:match "^%d+_%d+$" or id:match "^%d*"] = true end
  return function(array, index) return listed[array .. "_" .. index] or listed[array] or false end
end

---@param options string[]
---@param script string
---@param anywhere boolean? the environment is to choose no nodes and no GPUs for it
---@return string? id, string answer
function sbatch.submit(options, script, anywhere)
  local words = anywhere and { "env" } or {}
  for _, name in ipairs(anywhere and tables.join(CHOOSING_NODES, ASKING_FOR_GPUS) or {}) do
    tables.append(words, { "-u", variable_of(name) })
  end
  local status, output = processes.execute(tables.join(words, { "sbatch" }, options, { "--parsable", script }))
  return status == 0 and ("\n" .. output):match ".*\n(%d+)" or nil, (output:gsub("%s+$", ""))
end

return sbatch
