-- figure { points = function(run) ... end }: a chart of the study's own. The function gives one run's points, and the
-- chart shows their means over seeds.
local chart = require "plots.draw.chart"
local check = require "check"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local planned = require "store.planned"
local plotting = require "plots.draw.plotting"
local results = require "store.results"
local statistics = require "store.statistics"
local store = require "store.runs"
local tables = require "tables"

local POINT_FIELDS = { x = "number|string", y = "number?", series = "string?" }

-- What `points` gets. `history_of` gives a measure by epoch.
local function view_of(arm, run, final_epoch, history_of)
  local function history(_, split, name, layer)
    if not metrics.SPLIT_WORDS[split] or type(name) ~= "string" then
      check.reject 'write run:metric("test", "accuracy") or run:history("train", "psnr", 2), with a split and a name'
    end
    return history_of(store.measure(split, name, layer))
  end
  return {
    settings = function() return tables.merge(arm.labels, planned.values(arm), { seed = run.seed }) end,
    history = function(...) return tables.merge(history(...)) end,
    metric = function(...) return history(...)[final_epoch] end,
  }
end

local function checked(points)
  if type(points) ~= "table" then check.bad_input "points must return a list such as { { x = 1, y = 0.5 }, ... }" end
  return tables.filter(points, function(point)
    check.fields("a point", point, POINT_FIELDS)
    if point.series then looks.check_label(point.series, "a point's series") end
    local has_place = type(point.x) == "string" or math.abs(point.x) < math.huge
    return has_place and point.y and math.abs(point.y) < math.huge
  end)
end

-- Tries the function on stand-in values, to see which metrics it asks for. Any other fault may be due to those.
local function check_item(item, arms)
  local asked = {}
  for _, arm in ipairs(arms) do
    local stand_ins = {}
    for epoch = math.min(1, arm.epochs), arm.epochs do stand_ins[epoch] = 1 end
    local view = view_of(arm, arm.runs[1], arm.epochs, function(measure)
      asked[#asked + 1] = measure
      return stand_ins
    end)
    local history = view.history
    view.history = function(self, split, name, layer)
      metrics.need_history(item, name)
      return history(self, split, name, layer)
    end
    local ran, points = pcall(item.points, view)
    if ran then checked(points) end
  end
  for _, measure in ipairs(tables.unique(asked)) do
    metrics.check(item, arms, store.spec(measure.metric, measure.layer), measure.split)
  end
end

-- An arm's points, each the mean over the seeds that have that series and x.
local function means_of(item, arm)
  local all = {}
  for _, run in ipairs(tables.filter(arm.runs, function(run) return run.values end)) do
    local seen, view = {}, view_of(arm, run, run.final_epoch, function(measure)
      item.measures[#item.measures + 1] = measure
      return results.history(run.values, measure)
    end)
    for _, point in ipairs(checked(item.points(view))) do
      -- Two points of one run are not two seeds, even at one x.
      local place = (point.series or "") .. "\n" .. tables.show(point.x)
      seen[place] = (seen[place] or 0) + 1
      all[#all + 1] = tables.merge(point, { key = place .. "\n" .. seen[place] })
    end
  end
  item.measures = tables.unique(item.measures)
  return tables.map(tables.group(all, function(point) return point.key end), function(same)
    local estimate = statistics.estimate(tables.map(same, function(point) return point.y end))
    return tables.update(plotting.point(arm, same[1].x, estimate), { series = same[1].series, seed = arm.seed })
  end)
end

local function make(page, item, arms)
  local by = item.by and fields.list(item.by) or labels.telling(arms, plotting.known(item))
  local is_apart, averaged = plotting.apart(item, arms)
  local all, is_thin = {}, false
  local panels = plotting.panels(item, arms, {}, function(part)
    local points = {}
    for _, whole in ipairs(part) do
      for _, arm in ipairs(is_apart[whole] and results.apart(whole) or { whole }) do
        for _, point in ipairs(means_of(item, arm)) do
          point.name = plotting.name(labels.arm(item, arm, by), point.series, arm.seed and "seed " .. arm.seed)
          points[#points + 1], is_thin = point, is_thin or point.count < results.seeds(arm)
        end
      end
    end
    local lines = tables.map(tables.group(points, function(point) return point.name end), function(line)
      return tables.update(line, { name = line.key, form = item.joined == false and "points" or "joined" })
    end)
    tables.append(all, lines)
    return lines
  end)
  if not all[1] and tables.find(arms, function(arm) return arm.measures[1] end) then
    return page:remark(("Left out: the figure at %s, whose function gave no point."):format(item.place))
  end
  local x = plotting.field_axis(item, "x", all)
  for _, line in ipairs(all) do line.form = line.form == "joined" and plotting.form_of(line) or line.form end
  chart.draw(page, item, item.file "figure", {
    arms = arms, averaged = averaged, panels = panels, x = x, y = { label = "Y", scale = item.log_y and "log" or nil },
    notes = { is_thin and "Not every seed has every point; the CSV file counts them." or nil },
  })
end

local EXAMPLE = [[function(run) return { { x = run:settings().lr_w, y = run:metric("test", "accuracy") } } end]]

return {
  help = "Draws a chart of your own. Your function gives each run's points, which are averaged over the seeds.",
  shares = looks.PANELLED_CHART, check = check_item, make = make,
  fields = {
    points = {
      "function", examples = { EXAMPLE },
      help = "Your function. It gets a run, with `settings()`, `metric(split, name, layer)` and "
        .. "`history(split, name, layer)`. It returns a list of `{ x = ..., y = ..., series = ... }`, where `series` "
        .. "may be left out.",
    },
    by = {
      "string|list?", help = "Arms that agree in these settings or axes share a line.", default = "a line for each arm",
      names = "field", examples = { "rule" },
    },
    joined = { "boolean?", help = "Whether lines join the points.", default = "true", examples = { false } },
    apart = looks.APART,
  },
}
