-- curves { y = "accuracy" }: a metric after each epoch, or every so many batches, with a band for its interval.
local chart = require "plots.draw.chart"
local check = require "check"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local plotting = require "plots.draw.plotting"
local published = require "plots.published"
local results = require "store.results"
local statistics = require "store.statistics"
local tables = require "tables"

local STEPS = { epoch = { "Epoch", "values" }, batch = { "Batches", "batches" } }
local UNEVEN = "A mean ends where the first of its seeds stopped."

local function check_item(item, arms)
  if item.y then metrics.need_history(item, item.y) else metrics.check_foremost(item, arms) end
  for _, method in ipairs(item.quoted or {}) do published.of(method, item.data or "mnist") end
  if not STEPS[item.x or "epoch"] then check.bad_input 'x is "epoch" or "batch"; for a setting, use lines' end
  if item.x == "batch" and arms[1] and not tables.find(arms, function(arm) return planned.draws(arm).batches end) then
    check.bad_input 'x = "batch" needs the setting measure_every'
  end
end

-- A mean is drawn only as far as all its seeds went.
local function curve_of(item, arm, measure, name)
  local histories = tables.map(arm.runs, function(run)
    local history = results.history(run[STEPS[item.x or "epoch"][2]], measure)
    return next(history) and history or nil
  end)
  local curve = { name = name }
  for step in tables.sorted(histories[1] or {}) do
    local sample = tables.map(histories, function(history) return history[step] end)
    local point = #sample == #histories and plotting.point(arm, step, statistics.estimate(sample))
    curve[#curve + 1] = point and tables.update(point, { seed = arm.seed }) or nil
  end
  return tables.update(curve, { form = plotting.form_of(curve) })
end

local function quoted_lines(item, measure)
  return tables.map(item.quoted or {}, function(method)
    local complement = metrics.about(measure.metric).complement_of
    local quotes = published.of(method, item.data or "mnist")
    local value = published.value(quotes, complement or measure.metric, measure.layer)
    return value and {
      { y = complement and 100 - value or value }, name = (labels.given(item, method) or method) .. ", quoted",
      form = "level", grey = true,
    }
  end)
end

local function ends_unevenly(arm)
  return tables.unique(tables.map(arm.runs, function(run) return run.values and run.epochs_done end))[2]
end

local function make(page, item, arms)
  local measures = metrics.wanted(page, item, arms, item.y or metrics.foremost(arms))
  if not measures[1] then return end
  local name_of = labels.namer(item, arms, plotting.known(item))
  local is_apart, averaged = plotting.apart(item, arms)
  local panels = plotting.panels(item, arms, { y = measures[1] }, function(part)
    local curves = {}
    for _, arm in ipairs(part) do
      for _, drawn in ipairs(is_apart[arm] and arm.runs[2] and results.apart(arm) or { arm }) do
        tables.append(curves, tables.map(measures, function(measure)
          return curve_of(item, drawn, measure, plotting.name(
            name_of(arm), drawn.seed and "seed " .. drawn.seed, measures[2] and "layer " .. measure.layer))
        end))
      end
    end
    return tables.join(curves, quoted_lines(item, measures[1]),
      plotting.floors(part, measures[1], "y"))
  end)
  local remarks = tables.join({ next(is_apart) and "A curve that names a seed is that run alone." },
    notes.on_previews(arms, measures[1]), { tables.find(averaged, ends_unevenly) and UNEVEN })
  local name = item.file((item.y or measures[1].metric) .. "-by-" .. (item.x or "epoch"))
  if item.x == "batch" and not tables.find(panels, function(panel) return panel[1] and panel[1][1] end) then
    page:lack(name, "no run has a batches.csv with that metric", "Is measure_every more than a run's batches?")
  end
  chart.draw(page, item, name, {
    arms = arms, averaged = averaged, panels = panels, notes = remarks,
    y = plotting.axis_of(item, measures[1], #measures == 1, item.log_y),
    x = { label = STEPS[item.x or "epoch"][1], whole = true, scale = item.log_x and "log" or nil },
  })
end

return {
  help = "Draws a metric after each epoch, with a line for each arm.",
  shares = looks.PANELLED_CHART, check = check_item, make = make,
  fields = {
    y = {
      "string?", help = "The metric along the y axis.", default = "accuracy", names = "metric",
      examples = { "error", "loss", "psnr" },
    },
    x = {
      "string?", help = 'The x axis counts by `"epoch"`, or by `"batch"` for runs with `measure_every`.',
      default = '"epoch"', examples = { "epoch", "batch" },
    },
    quoted = {
      "list?", help = "The methods whose published figures are drawn as horizontal lines.",
      examples = { { "DBPC-FCN" } },
    },
    data = { "string?", help = "The data set of the `quoted` figures.", default = '"mnist"', examples = { "mnist" } },
    apart = looks.APART,
  },
}
