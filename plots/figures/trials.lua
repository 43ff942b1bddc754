-- trials { x = "lr_w" }: the validation scores of a `tune` against a setting that it searched.
local chart = require "plots.draw.chart"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local plotting = require "plots.draw.plotting"
local tables = require "tables"
local text = require "text"
local tuned = require "plots.tuned"

local MOST_CONTESTS_IN_A_PANEL, MOST_FIGURES, SMALL_PANELS_ACROSS = 6, 4, 4

-- The contests, each with only the candidates that the item shows.
local function contests_of(study, arms)
  local is_shown = {}
  for _, arm in ipairs(arms) do is_shown[arm] = true end
  return tables.map(study.contest.groups, function(group)
    local shown = tables.filter(group, function(arm) return is_shown[arm] end)
    return shown[1] and tables.update(shown, { searched = tuned.searched(shown) })
  end)
end

local function has_searched(group, axis)
  return tables.find(group.searched, function(each) return each == axis end)
end

-- The numeric axes that the most contests searched. Only where there is none do other axes get a figure.
local function axes_of(groups)
  local all = {}
  for _, group in ipairs(groups) do tables.append(all, group.searched) end
  local axes = tables.group(all, function(axis) return axis end)
  for place, axis in ipairs(axes) do axis.rank = #axis - place / (#axes + 1) end
  table.sort(axes, function(a, b) return a.rank > b.rank end)
  local numeric = tables.filter(axes, function(axis)
    local group = tables.find(groups, function(group) return has_searched(group, axis.key) end)
    return tables.find(group, function(arm) return type(planned.field(arm, axis.key)) == "number" end)
  end)
  local drawn = table.move(numeric[1] and numeric or axes, 1, MOST_FIGURES, 1, {})
  return tables.map(drawn, function(axis) return axis.key end)
end

-- A contest goes by its arms' name if they share one, and else by what `by` says of it.
local function name_of(item, group, groups)
  local firsts = tables.map(groups, function(each) return each[1] end)
  local by = fields.list(item.study.declaration.tuning.by)
  local has_name = group[2] and not fields.group(group, "name")[2]
  local known = plotting.known(item)
  if has_name then return labels.arm(item, group[1], labels.telling(firsts, known)) end
  return labels.arm(item, group[1], tables.filter(by, function(field)
    return fields.group(firsts, field)[2] and field ~= item.each and field ~= item.panels
  end))
end

local function series_of(contest, group, rung, axis, name)
  local series = { name = name }
  for _, arm in ipairs(group) do
    local score, x = contest.scores[arm][rung], planned.field(arm, axis)
    if x ~= nil and score and score > -math.huge then
      local has_won = tables.find(contest.winners, function(winner) return winner == arm end)
      local is_last = rung == contest.rungs[#contest.rungs]
      series[#series + 1] = { x = x, y = score, arm = arm.name, count = #arm.runs, ringed = has_won and is_last }
    end
  end
  -- A line would hide that other settings change along it.
  series.form = group.searched[2] and "points" or "joined"
  return series
end

-- Scores of different rungs cannot be compared, so a few contests share a panel for each rung. Many get one each.
local function panels_of(item, groups, axis)
  local contest = item.study.contest
  local function by_rung(make) return tables.map(contest.rungs, make) end
  if #groups > MOST_CONTESTS_IN_A_PANEL and not item.panels then
    return tables.map(groups, function(group)
      return tables.update(by_rung(function(rung)
        return series_of(contest, group, rung, axis, contest.rungs[2] and tuned.rung_title(contest, rung) or "")
      end), { title = name_of(item, group, groups) })
    end), true
  end
  local panels = {}
  for _, part in ipairs(fields.parts(tables.map(groups, function(group) return group[1] end), item.panels)) do
    local own = tables.filter(groups, function(group)
      return tables.find(part, function(arm) return arm == group[1] end)
    end)
    tables.append(panels, by_rung(function(rung)
      return tables.update(tables.map(own, function(group)
        return series_of(contest, group, rung, axis, name_of(item, group, groups))
      end), { title = plotting.name(item.panels and labels.describe(item, part.example, item.panels) or "",
        (contest.rungs[2] or not item.panels) and tuned.rung_title(contest, rung) or nil) })
    end))
  end
  return panels, false
end

local function notes_on(item, groups, axis)
  local contest, candidates, others = item.study.contest, {}, {}
  for _, group in ipairs(groups) do
    tables.append(candidates, group)
    tables.append(others, tables.filter(group.searched, function(each) return each ~= axis end))
  end
  local failures = tables.map(tables.group(tables.filter(candidates, tuned.failure), tuned.failure), function(failed)
    return ("%s %s, with no score from then on."):format(text.count(#failed, "candidate"),
      failed.key == "diverged" and "diverged" or "gave no finite value")
  end)
  local names = tables.map(tables.unique(others), function(each) return labels.word(item, each) end)
  return tables.join(
    { contest.winners[1] and "A ring marks a winner." },
    { names[1] and ("The candidates also differ in %s."):format(text.some(names, 4)) },
    failures, { tuned.note_on_trials(candidates) }, notes.on_protocol(item.study, candidates, item)), candidates
end

-- Where the contests are a grid, a field of `by` may part them into a few panels.
local function field_for_panels(item, groups)
  local firsts = tables.map(groups, function(group) return group[1] end)
  local by = #groups > MOST_CONTESTS_IN_A_PANEL and fields.list(item.study.declaration.tuning.by) or {}
  for at = #by, 1, -1 do
    local parts = fields.group(firsts, by[at])
    local is_crowded = tables.find(parts, function(part) return #part > MOST_CONTESTS_IN_A_PANEL end)
    if not is_crowded and #parts * #item.study.contest.rungs <= #groups / 2 then return by[at] end
  end
end

local function draw(page, item, groups, axis, name)
  item = tables.merge({ panels = field_for_panels(item, groups) }, item)
  local panels, are_small = panels_of(item, groups, axis)
  local measure, all = tuned.measure(page.study), {}
  for _, panel in ipairs(panels) do tables.append(all, panel) end
  local remarks, candidates = notes_on(item, groups, axis)
  local layout = are_small and { panel_columns = SMALL_PANELS_ACROSS, share_x = false } or {}
  -- Those that reach a later rung are close together.
  if not are_small and page.study.contest.rungs[2] then layout.share_y = false end
  local unit = measure and metrics.unit(candidates[1], measure.metric)
  remarks[#remarks + 1] = unit and ("The score is %s."):format(unit)
  chart.draw(page, tables.merge(layout, item), name, {
    arms = {}, panels = panels, notes = remarks, x = plotting.field_axis(item, axis, all),
    mark = tables.find(candidates, function(arm) return arm.reduction end) and "reduced",
    y = measure and plotting.axis_of(item, measure, true, item.log_y)
      or { label = "Validation score", scale = item.log_y and "log" or nil },
  })
end

local function make(page, item, arms)
  local all, measure = contests_of(page.study, arms), tuned.measure(page.study)
  local axes = item.x and { item.x } or axes_of(all)
  for _, axis in ipairs(axes) do
    local groups = item.x and all or tables.filter(all, function(group) return has_searched(group, axis) end)
    local by_unit = tables.group(groups, function(group)
      return measure and metrics.unit(group[1], measure.metric) or ""
    end)
    for _, alike in ipairs(by_unit) do
      local name = item.file "trials" .. ((axes[2] or not item.name) and "-by-" .. axis or "")
      draw(page, item, alike, axis, by_unit[2] and name .. "-" .. alike.key or name)
    end
  end
end

return {
  help = "Draws the scores of a `tune`'s candidates against a setting, with a ring around each winner.",
  of_trials = true, shares = looks.PANELLED_CHART, check = tuned.check_split, make = make,
  fields = {
    x = {
      "string?", help = "The setting or axis along the x axis.",
      default = "a figure for each numeric axis that was searched", names = "field", examples = { "lr_w" },
    },
  },
}
