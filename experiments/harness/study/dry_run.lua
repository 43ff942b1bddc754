-- `dbpc run --dry-run`: the runs, which of them are stored, and how long the rest may take on the CPU.
local longer = require "study.longer"
local planned = require "store.planned"
local processes = require "native.processes"
local store = require "store.runs"
local text = require "text"
local workers = require "study.workers"

-- Multiply-adds a second, for when the store has no run of this study to go by.
local ASSUMED_CORE_RATE = 35e9
-- Convolutions skip most of the multiply-adds that are counted for them.
local CONVOLUTION_SHARE = 1 / 3
local LINE = "%-16s  %-14s  %6s  %6s  %s"

local function state_of(has, record, shorter)
  if has then return "stored" end
  if record.outcome == "running" then return ("at epoch %d"):format(record.epochs_done) end
  if record.outcome ~= "missing" then return "to measure" end
  return shorter.folder and ("from epoch %d"):format(shorter.epochs) or "new"
end

local function with_measuring(record)
  return record.train_seconds > 0 and record.seconds / record.train_seconds or 1
end

---@param study Study
---@param tasks Task[]
---@param last_epoch integer?
return function(study, tasks, last_epoch)
  local lines = { LINE:format("run", "state", "epochs", "seed", "arm") }
  local lacking, operations_left, operations_done, core_seconds = 0, 0, 0, 0
  for _, task in ipairs(tasks) do
    local arm, whole, record = task[1].arm, true, nil
    local epochs = math.min(last_epoch or arm.epochs, arm.epochs)
    local shorter = store.record(study, task[1]).outcome == "missing" and longer.find(study, task[1]) or {}
    for _, run in ipairs(task) do
      local has
      has, record = store.has(study, run, last_epoch)
      whole = whole and has
      lines[#lines + 1] = LINE:format(store.name(run), state_of(has, record, shorter), epochs, run.seed, run.arm.name)
    end
    local share = planned.settings(arm).layers:find "conv" and CONVOLUTION_SHARE or 1
    local per_epoch = share * arm.operations / math.max(1, arm.epochs)
    if store.core_seconds(record) then
      operations_done = operations_done + per_epoch * record.epochs_done
      core_seconds = core_seconds + store.core_seconds(record) * with_measuring(record)
    end
    if not whole then
      local done = math.max(record.epochs_done, shorter.folder and shorter.epochs or 0)
      lacking, operations_left = lacking + 1, operations_left + per_epoch * math.max(0, epochs - done)
    end
  end
  print(table.concat(lines, "\n"))
  print(("%s: %s stored, %s to train."):format(
    text.count(#tasks, "run"), text.grouped(#tasks - lacking), text.grouped(lacking)))
  if lacking == 0 or workers.gpus_for(tasks) > 0 then return end
  local measured = operations_done > 0 and core_seconds > 0
  local rate = (measured and operations_done / core_seconds or ASSUMED_CORE_RATE) * processes.cores()
  print(("Estimated time: %s on %s, %s."):format(text.duration(operations_left / rate),
    text.count(processes.cores(), "core"), measured and "at the pace of the stored runs" or "at a typical pace"))
end
