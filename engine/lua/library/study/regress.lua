-- `dbpc regress`: trains a study afresh and compares it with bands from the spread over seeds.
local check = require "check"
local csv = require "csv"
local files = require "native.files"
local metrics = require "report.metrics"
local opening = require "study.opening"
local results = require "report.results"
local sheet = require "report.sheet"
local store = require "study.store"
local tables = require "tables"
local text = require "text"
local workers = require "study.workers"

local regress = {}

local COLUMNS = { "scale", "arm", "metric", "layer", "seeds", "mean", "sd", "run" }
local STANDARD_METRICS, STANDARD_WIDTH = { "accuracy", "psnr" }, 4
local FEW_SEEDS = 5
local ROUNDING = 1e-3 -- of the mean: other processors round differently, even where seeds agree

local function read_bands(path)
  local bands = files.exists(path) and csv.records(csv.parse(files.read(path), path)) or {}
  for _, band in ipairs(bands) do
    for _, key in ipairs { "seeds", "mean", "sd" } do
      band[key] = tonumber(band[key] or "") or check.bad_input("%s is damaged: a row has no %s", path, key)
    end
    if not (band.scale and band.arm and band.metric) then check.bad_input("%s is damaged: a row has no name", path) end
    band.layer = band.layer and math.tointeger(tonumber(band.layer))
  end
  return bands
end

-- A few seeds can agree by luck. For accuracy, the test set's own sampling error then sets a least spread.
local function spread_of(arm, measure, estimate)
  if measure.metric ~= "accuracy" or estimate.count >= FEW_SEEDS then return estimate.sd end
  return math.max(estimate.sd or 0, math.sqrt(estimate.mean * (100 - estimate.mean) / arm.test_images))
end

local function bands_of(study, arm)
  if arm.counts.diverged > 0 then check.failure("no band for '%s': %s", arm.name, results.trouble(arm)) end
  local bands = {}
  for _, spec in ipairs(study.declaration.bands.metrics or STANDARD_METRICS) do
    for _, measure in ipairs(metrics.find({ arm }, spec, "test")) do
      local estimate = results.estimate(arm, measure)
      local sd = spread_of(arm, measure, estimate)
      if not sd then text.say("%s: one seed gives no band for %s", arm.name, spec) break end
      bands[#bands + 1] = {
        scale = study.scale, arm = csv.inert(arm.name), metric = measure.metric, layer = measure.layer,
        seeds = estimate.count, mean = estimate.mean, sd = sd, run = store.short(arm.runs[1].id),
      }
    end
  end
  if not bands[1] then check.bad_input("the arm '%s' has no metric to make a band of", arm.name) end
  return bands
end

local function update(study, arms, path)
  workers.train(study, workers.tasks(arms))
  results.read(study, arms)
  for _, spec in ipairs(study.declaration.bands.metrics or {}) do
    if #arms == #study.arms then metrics.require({ arms = arms }, arms, spec, "test") end
  end
  local untouched = {}
  for _, arm in ipairs(study.arms) do untouched[csv.inert(arm.name)] = true end
  for _, arm in ipairs(arms) do untouched[csv.inert(arm.name)] = nil end
  local bands = tables.filter(read_bands(path), function(band)
    return band.scale ~= study.scale or untouched[band.arm]
  end)
  for _, arm in ipairs(arms) do tables.append(bands, bands_of(study, arm)) end
  files.write(path, csv.format(COLUMNS, bands))
  print(("Wrote the bands of %s to %s"):format(text.count(#arms, "arm"), path))
end

-- The band is `width` standard errors of the difference between the two means, either way.
local function judge(study, arm, band)
  local value = results.estimate(arm, store.measure("test", band.metric, band.layer)).mean
  local standard_error = band.sd * math.sqrt(1 / band.seeds + 1 / #arm.runs)
  local width = study.declaration.bands.width or STANDARD_WIDTH
  local margin = math.max(width * standard_error, ROUNDING * math.abs(band.mean))
  local row = {
    arm = arm.name, metric = band.metric .. (band.layer and ":" .. band.layer or ""),
    value = value, low = band.mean - margin, high = band.mean + margin,
  }
  local sound = value and arm.counts.diverged == 0
  row.verdict = sound and value >= row.low and value <= row.high and "ok" or "FAILED"
  row.message = ("%s: %s is %s, and its band is %.4f to %.4f"):format(arm.name, row.metric,
    sound and ("%.4f"):format(value) or results.trouble(arm) or "not measured", row.low, row.high)
  return row
end

local function print_verdicts(study, rows)
  print(sheet.terminal {
    title = ("%s, scale=%s: trained afresh and compared with its bands"):format(study.name, study.scale),
    columns = {
      { key = "arm", title = "Arm" },
      { key = "metric", title = "Metric" },
      { key = "value", title = "Value", format = "%.3f" },
      { key = "low", title = "Band from", format = "%.3f" },
      { key = "high", title = "to", format = "%.3f" },
      { key = "verdict", title = "Verdict" },
    },
    rows = rows,
    notes = {},
  })
end

local function compare(study, arms, path)
  local all, bands = read_bands(path), {}
  for _, arm in ipairs(arms) do
    bands[arm] = tables.filter(all, function(band)
      return band.scale == study.scale and band.arm == csv.inert(arm.name)
    end)
    if not bands[arm][1] then
      check.bad_input("%s has no band for '%s' at scale=%s; --update makes it", path, arm.name, study.scale)
    elseif bands[arm][1].run ~= store.short(arm.runs[1].id) then
      text.say("%s: its settings or the arithmetic have changed since its bands were made", arm.name)
    end
  end
  -- A store of this very program's own: a long check can be resumed, but never with another build's runs.
  local program = files.digest(files.read "/proc/self/exe")
  study.store = ("%s/afresh/%s"):format(study.folder, store.short(program))
  local _ <close> = files.lock(study.folder .. "/afresh")
  workers.train(study, workers.tasks(arms))
  results.read(study, arms)
  files.remove_folder(study.store)
  local rows = {}
  for _, arm in ipairs(arms) do
    for _, band in ipairs(bands[arm]) do rows[#rows + 1] = judge(study, arm, band) end
  end
  print_verdicts(study, rows)
  local failures = tables.map(rows, function(row) return row.verdict ~= "ok" and row.message or nil end)
  for _, message in ipairs(failures) do text.say("%s", message) end
  if failures[1] then check.failure("%d of %s failed", #failures, text.count(#rows, "check")) end
end

---@param request Request
function regress.command(request)
  local study = opening.open(request, "plan")
  if study.contest then check.bad_input "regress takes a study; a tune's winner may change" end
  local path, seeds = study.path:gsub("%.lua$", "") .. ".bands.csv", study.declaration.bands.seeds
  if not request.options.update then return compare(study, opening.must_choose(study, request.options.only), path) end
  if seeds and not study.seeds then
    request.settings.seeds = ("%d"):format(seeds)
    study = opening.open(request, "plan")
  end
  update(study, opening.must_choose(study, request.options.only), path)
end

return regress
