-- curves { y = "accuracy" }: a metric after each epoch, with a band for its interval.
local chart = require "report.chart"
local fields = require "report.fields"
local metrics = require "report.metrics"
local plan = require "study.plan"
local published = require "report.published"
local results = require "report.results"
local tables = require "tables"
local text = require "text"

local function series_of(arm, measure, name)
  local series, last = { name = name }, 0
  for _, run in ipairs(arm.runs) do last = math.max(last, run.epochs_done) end
  for epoch = 1, last do series[#series + 1] = chart.point(epoch, results.estimate(arm, measure, epoch)) end
  return series
end

-- An arm that `apart` matches becomes one arm for each of its seeds.
local function with_seeds_apart(arms, apart)
  local is_apart, drawn = {}, {}
  for _, arm in ipairs(apart and fields.select(arms, apart) or {}) do is_apart[arm] = #arm.runs > 1 end
  for _, arm in ipairs(arms) do
    tables.append(drawn, not is_apart[arm] and { arm } or tables.map(arm.runs, function(run)
      return { name = ("%s, seed %d"):format(arm.name, run.seed), runs = { run } }
    end))
  end
  return drawn
end

local function epoch_axis(arms)
  local last, ticks = 1, {}
  for _, arm in ipairs(arms) do last = math.max(last, arm.epochs) end
  -- gnuplot would put ticks between the epochs of a short run.
  for epoch = 1, last <= 10 and last or 0 do ticks[epoch] = { at = epoch, label = tostring(epoch) } end
  return { label = "Epoch", ticks = ticks }
end

local function preview_note(arm)
  local preview = plan.field(arm, "preview")
  if preview == 0 or preview >= arm.test_images then return nil end
  return ("Epochs before the last score only the first %s images."):format(text.grouped(preview))
end

local function check_item(item, _, study)
  chart.check_range(item)
  fields.check_selector(study, study.arms, "apart", item.apart)
  for _, method in ipairs(item.quoted or {}) do published.of(method, item.data or "mnist") end
end

local function make(page, item, arms)
  local measures = metrics.require(page, arms, item.y or metrics.foremost(arms), item.split)
  if not measures[1] then return end
  local series, drawn = {}, with_seeds_apart(arms, item.apart)
  for _, arm in ipairs(drawn) do
    for _, measure in ipairs(measures) do
      local name = #measures == 1 and arm.name or (#drawn > 1 and arm.name .. ", " or "") .. "layer " .. measure.layer
      series[#series + 1] = series_of(arm, measure, name)
    end
  end
  local references = tables.map(item.quoted or {}, function(method)
    local value = published.value(published.of(method, item.data or "mnist"), measures[1].metric, measures[1].layer)
    return value and { name = ("%s, quoted: %s"):format(method, tables.show(value)), y = value }
  end)
  local remarks = { #drawn > #arms and "A curve that names a seed is that run alone." or nil }
  remarks[#remarks + 1] = measures[1].layer and measures[1].split ~= "train" and preview_note(arms[1]) or nil
  chart.draw(page, item.file((item.y or measures[1].metric) .. "-by-epoch"), {
    kind = "curves", title = item.title, arms = arms, series = series,
    x = epoch_axis(arms), y = chart.axis_of(measures[1], #measures == 1, item),
    notes = remarks,
    references = tables.append(references, chart.floors(arms, measures[1], "y")),
  })
end

return {
  fields = {
    y = "string?", log_y = "boolean?", y_range = "list?", quoted = "list?", data = "string?", apart = "string|table?",
  },
  check = check_item,
  make = make,
}
