-- lines { x = "iterations", y = "accuracy", by = "lambda_b" }: a final metric against a field of the arms,
-- against "layer", or, for the energy probe, against "step" of inference.
local chart = require "plots.draw.chart"
local check = require "check"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local planned = require "store.planned"
local plotting = require "plots.draw.plotting"
local results = require "store.results"
local store = require "store.runs"
local tables = require "tables"

local WITHIN_A_RUN = { layer = "Layer", step = "Step of inference" }

-- Layers always get lines of their own, so `by` may name them but need not.
local function by_of(item)
  return tables.filter(fields.list(item.by), function(field) return field ~= "layer" end)
end

-- The energy probe has a metric for each step, and this is the first.
local function spec_of(item, arms)
  if item.x ~= "step" then return item.y or metrics.foremost(arms) end
  local name, layer = metrics.parse(item.y or "energy_up")
  return store.spec(name .. "_0", layer)
end

local function check_item(item, arms)
  local spec = spec_of(item, arms)
  metrics.check(item, arms, spec)
  local first = metrics.find(arms, spec, item.split)[1]
  if item.x == "layer" and first and not first.layer then
    check.bad_input("'%s' has no layers; give y a metric that has, such as %s", spec, metrics.COMPANION)
  end
  for _, arm in ipairs(item.log_x and not WITHIN_A_RUN[item.x] and arms or {}) do
    local x = planned.field(arm, item.x)
    if x ~= nil and (type(x) ~= "number" or x < 0) then
      check.bad_input("log_x cannot show %s = %s", item.x, tables.show(x))
    end
  end
end

-- Arms that `by` does not tell apart get lines of their own too: averaging them would hide an axis.
local function telling_of(item, arms)
  local by = by_of(item)
  local known = tables.join(plotting.known(item), by, { not WITHIN_A_RUN[item.x] and item.x or nil })
  return tables.join(fields.varying(arms, known), by)
end

---@return { x: any, measure: Measure }[] # where one arm's points on a line come from
local function samples_of(item, arm, measure, measures)
  if item.x == "layer" then
    return tables.map(measures, function(each) return { x = each.layer or 0, measure = each } end)
  elseif item.x == "step" then
    return tables.map(arm.measures, function(each)
      local name, step = each.metric:match "^(.*)_(%d+)$"
      return name == measure.metric and each.layer == measure.layer and { x = tonumber(step), measure = each } or nil
    end)
  end
  return { { x = planned.field(arm, item.x), measure = measure } }
end

local function line_of(item, group, measure, measures, is_apart)
  local line, level = { form = "joined" }, { form = "level" }
  for _, whole in ipairs(group) do
    for _, arm in ipairs(is_apart[whole] and results.apart(whole) or { whole }) do
      for _, sample in ipairs(samples_of(item, arm, measure, measures)) do
        local point = plotting.point(arm, sample.x, results.estimate(arm, sample.measure))
        if point then table.insert(sample.x == nil and level or line, tables.update(point, { seed = arm.seed })) end
        if arm.seed then line.form = "points" end
      end
    end
  end
  return line, level
end

local function make(page, item, arms)
  local measures = metrics.wanted(page, item, arms, spec_of(item, arms))
  if not measures[1] then return end
  if item.x == "step" then
    measures = tables.map(measures, function(first)
      return store.measure(first.split, first.metric:sub(1, -3), first.layer)
    end)
  end
  local telling, lines = telling_of(item, arms), {}
  local is_apart, averaged = plotting.apart(item, arms)
  local drawn = item.x == "layer" and { measures[1] } or measures
  local panels = plotting.panels(item, arms, { y = measures[1] }, function(part)
    local all = {}
    for _, group in ipairs(fields.group(part, telling)) do
      -- Where each line is one named arm, its name is the better label.
      local by_name = not item.by and telling[1] and #fields.group(group, "name") == 1 and labels.is_named(group[1])
      for _, measure in ipairs(drawn) do
        local line, levels = line_of(item, group, measure, measures, is_apart)
        local layer = drawn[2] and "layer " .. measure.layer
        line.name = plotting.name(labels.arm(item, group[1], by_name and { "name" } or telling), layer)
        all[#all + 1], lines[#lines + 1] = line, line
        tables.append(all, tables.map(levels, function(point)
          return {
            point, form = "level", name = (line[1] or line.name == "") and plotting.name(point.arm, layer) or line.name,
          }
        end))
      end
    end
    return tables.append(all, plotting.floors(part, measures[1], "y"))
  end)
  local x = plotting.field_axis(item, item.x, lines)
  if WITHIN_A_RUN[item.x] then x.label, x.scale = WITHIN_A_RUN[item.x], item.log_x and "log" or nil end
  chart.draw(page, item, item.file((item.y or measures[1].metric) .. "-by-" .. item.x), {
    arms = arms, panels = panels, x = x, averaged = averaged,
    y = plotting.axis_of(item, measures[1], item.x ~= "layer" and #measures == 1, item.log_y),
    notes = { next(is_apart) and (averaged[1] and "A point without a bar is one seed." or "Each point is one seed.") },
  })
end

return {
  help = "Draws a metric at the final epoch against a setting, the layer, or the iteration of inference.",
  shares = looks.PANELLED_CHART, check = check_item, make = make,
  fields = {
    x = {
      "string", names = "field", also = { "layer", "step" }, examples = { "lr_w", "rule", "layer" },
      help = 'The setting or axis along the x axis. It may also be `"layer"`, or `"step"` for the energy probe. '
        .. "An arm that lacks the setting is drawn as a horizontal line.",
    },
    y = {
      "string?", help = "The metric along the y axis.", default = "accuracy", examples = { "error", "loss", "psnr" },
    },
    by = {
      "string|list?", help = "Each value of these settings or axes gets a line.", names = "field", also = { "layer" },
      default = "all that tell the arms apart", examples = { "rule" },
    },
    apart = looks.APART,
  },
}
