-- Estimates over seeds, and paired tests between arms.
local numbers = require "native.numbers"
local tables = require "tables"

local statistics = {}

---@class Estimate
---@field count integer
---@field mean number? absent without a sample
---@field sd number? the sample deviation; absent, like all that follows, below two samples
---@field population_sd number? with n in place of n - 1
---@field margin number? half the width of the 95% interval
---@field low number?
---@field high number?

---The mean with Student's 95% interval.
---@param sample number[]
---@return Estimate
function statistics.estimate(sample)
  local count = #sample
  if count < 2 then return { count = count, mean = sample[1] } end
  -- Offsets from the first value are exactly zero when all values are equal.
  local offset, squares = 0, 0
  for _, value in ipairs(sample) do offset = offset + (value - sample[1]) / count end
  local mean = sample[1] + offset
  for _, value in ipairs(sample) do squares = squares + (value - mean) ^ 2 end
  local sd = math.sqrt(squares / (count - 1))
  local margin = numbers.t_above(0.025, count - 1) * sd / math.sqrt(count)
  return {
    count = count, mean = mean, sd = sd, population_sd = math.sqrt(squares / count), margin = margin,
    low = mean - margin, high = mean + margin,
  }
end

---The two-sided p-value of a paired t-test. Differences that do not vary give none.
---@param differences Estimate
---@return number?
function statistics.p_value(differences)
  if not differences.sd or differences.sd <= 1e-9 * math.abs(differences.mean) then return nil end
  local t = differences.mean / (differences.sd / math.sqrt(differences.count))
  return 2 * numbers.t_tail(math.abs(t), differences.count - 1)
end

---Holm's correction for testing all of them.
---@param p_values number[]
---@return number[] # in the same order
function statistics.holm(p_values)
  local order = tables.map(p_values, function(_, index) return index end)
  table.sort(order, function(a, b) return p_values[a] < p_values[b] end)
  local corrected, highest = {}, 0
  for rank, index in ipairs(order) do
    highest = math.max(highest, math.min(1.0, (#order - rank + 1) * p_values[index]))
    corrected[index] = highest
  end
  return corrected
end

return statistics
