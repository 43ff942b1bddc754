-- How long the rest of a study will take, going by the runs that have ended since it started.
local processes = require "native.processes"
local store = require "store.runs"

---@class Tally work is counted in multiply-adds
---@field left number work that has not started
---@field done number
---@field seconds number that `done` took

---@class Forecast
---@field work table<Task, number>
---@field started table<Task, number> when, for those in progress
---@field tallies table<string, Tally> by kind of run, since a multiply-add costs more in some than in others
---@field all Tally
---@field last_epoch integer?
local Forecast = {}
Forecast.__index = Forecast

local function tally_of(forecast, task)
  local given = task[1].arm.given
  local kind = ("%s %s %s"):format(given.rule, tostring(given.layers):find "conv" ~= nil, given.batch)
  forecast.tallies[kind] = forecast.tallies[kind] or { left = 0, done = 0, seconds = 0 }
  return forecast.tallies[kind]
end

local function share_until(arm, epoch)
  return arm.epochs > 0 and math.min(1, (epoch or arm.epochs) / arm.epochs) or 1
end

---@param study Study
---@param tasks Task[]
---@param last_epoch integer?
---@return Forecast
function Forecast.new(study, tasks, last_epoch)
  local self = setmetatable({
    work = {}, started = {}, tallies = {}, all = { done = 0, seconds = 0 }, last_epoch = last_epoch,
  }, Forecast)
  for _, task in ipairs(tasks) do
    local arm, tally = task[1].arm, tally_of(self, task)
    local stored = store.record(study, task[1]).epochs_done / math.max(1, arm.epochs)
    self.work[task] = math.max(1, arm.operations * (share_until(arm, last_epoch) - stored))
    tally.left = tally.left + self.work[task]
  end
  return self
end

---For a task that is no longer waiting, as when another process has done it.
---@param task Task
function Forecast:drop(task)
  local tally = tally_of(self, task)
  tally.left = math.max(0, tally.left - self.work[task])
end

---@param task Task
---@return table # what is left besides it: the StudyPace of progress.h
function Forecast:start(task)
  self:drop(task)
  local now, arm = processes.clock(), task[1].arm
  local pace = { ["until"] = share_until(arm, self.last_epoch), other_seconds = 0, other_work = 0 }
  local function add(tally, work, seconds_spent)
    local known = tally.done > 0 and tally or self.all
    if known.done > 0 then
      pace.other_seconds = pace.other_seconds + math.max(0, work * known.seconds / known.done - seconds_spent)
    else
      pace.other_work = pace.other_work + work / math.max(1, arm.operations)
    end
  end
  for _, tally in pairs(self.tallies) do add(tally, tally.left >= 1 and tally.left or 0, 0) end
  for other, began in pairs(self.started) do add(tally_of(self, other), self.work[other], now - began) end
  self.started[task] = now
  return pace
end

---For a task that was started, and has to wait after all.
---@param task Task
function Forecast:cancel(task)
  local tally = tally_of(self, task)
  tally.left, self.started[task] = tally.left + self.work[task], nil
end

---@param task Task
function Forecast:finish(task)
  local seconds = processes.clock() - self.started[task]
  for _, tally in ipairs { tally_of(self, task), self.all } do
    tally.done, tally.seconds = tally.done + self.work[task], tally.seconds + seconds
  end
  self.started[task] = nil
end

return Forecast
