-- The expected values are SciPy 1.10.1's: stats.t.interval(0.95, n - 1, mean, stats.sem(x)) and stats.ttest_rel.
-- SciPy has no Holm's correction, so those are its p-values put through the definition in NumPy.
local statistics = require "store.statistics"
local tables = require "tables"

local function close(got, wanted)
  assert(math.abs(got - wanted) <= 1e-9 * math.abs(wanted), ("got %.17g, not %.17g"):format(got, wanted))
end

local thirty = {}
for i = 1, 30 do thirty[i] = 97 + i * 37 % 101 / 50 end

for _, case in ipairs {
  { { 98.5, 98.56 }, 98.53, 0.04242640687119446, 98.14881385790703, 98.91118614209297 },
  { { 98.45, 98.32, 98.41 }, 98.39333333333332, 0.06658328118479848, 98.22793129356386, 98.55873537310278 },
  { { 98.3, 98.51, 98.77, 98.4, 98.38 }, 98.472, 0.18267457403809584, 98.24517955802969, 98.69882044197033 },
  { thirty, 98.03333333333335, 0.5918838034459206, 97.81232028887891, 98.25434637778778 },
} do
  local estimate = statistics.estimate(case[1])
  for at, key in ipairs { "mean", "sd", "low", "high" } do close(estimate[key], case[at + 1]) end
end

local reference = { 98.52, 98.51, 98.25, 98.52, 98.77 }
local contrasts = {
  { { 98.7, 98.88, 98.56, 98.77, 99.23 }, p = 0.00287249138309684, holm = 0.01148996553238736 },
  { { 98.6, 98.43, 98.28, 98.59, 98.77 }, p = 0.5257603499303906, holm = 0.5257603499303906 },
  { { 98.42, 98.35, 98.15, 98.49, 98.57 }, p = 0.015326895594128191, holm = 0.03387638169790127 },
  { { 98.66, 98.59, 98.38, 98.55, 98.84 }, p = 0.011292127232633757, holm = 0.03387638169790127 },
}
local p_values = tables.map(contrasts, function(contrast)
  local differences = tables.map(contrast[1], function(value, seed) return value - reference[seed] end)
  return statistics.p_value(statistics.estimate(differences))
end)
for at, corrected in ipairs(statistics.holm(p_values)) do
  close(p_values[at], contrasts[at].p)
  close(corrected, contrasts[at].holm)
end
assert(statistics.holm({ 0.6, 0.7 })[1] == 1)

local single = statistics.estimate { 97.5 }
assert(single.mean == 97.5 and not single.sd and not single.low and not statistics.p_value(single))
assert(not statistics.estimate({}).mean)
assert(statistics.estimate({ 0.1, 0.1, 0.1 }).sd == 0)
assert(not statistics.p_value(statistics.estimate { 98.6 - 98.5, 97.6 - 97.5 }), "rounding is no evidence")
