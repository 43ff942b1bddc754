-- How many runs a study trains at once when it is not told.
local jobs = require "study.jobs"

local SMALL, LARGE = { work = 1e11, step = 2e7 }, { work = 1e14, step = 1e10 }

local function copies(count, load)
  local loads = {}
  for index = 1, count do loads[index] = load end
  return loads
end

assert(jobs.fastest(copies(12, SMALL), 2, 99) == 2)
assert(jobs.fastest(copies(12, SMALL), 16, 99) == 12)
assert(jobs.fastest(copies(1000, SMALL), 16, 99) == 16)
assert(jobs.fastest(copies(2, LARGE), 16, 99) == 2)
assert(jobs.fastest(copies(1, LARGE), 16, 99) == 1)

-- A core must not stand idle while the last large run ends.
assert(jobs.fastest(copies(3, LARGE), 2, 99) == 1)
assert(jobs.fastest({ SMALL, SMALL, LARGE }, 2, 99) == 1)

-- The memory, and threads that the study has fixed, leave room for fewer.
assert(jobs.fastest(copies(12, SMALL), 16, 3) == 3)
assert(jobs.fastest(copies(12, SMALL), 16, 0) == 1)
assert(jobs.fastest(copies(12, { work = 1e11, step = 2e7, threads = 8 }), 16, 99) == 2)
assert(jobs.fastest(copies(12, { work = 1e11, step = 2e7, threads = 8 }), 2, 99) == 1)

for count = 1, 7 do
  local threads = 0
  for place = 1, count do threads = threads + jobs.share_of(7, count, place) end
  assert(threads == 7)
end
