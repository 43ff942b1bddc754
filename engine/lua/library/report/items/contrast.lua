-- contrast { against = ... }: each arm's difference from a reference arm, paired by seed.
local fields = require "report.fields"
local metrics = require "report.metrics"
local notes = require "report.notes"
local results = require "report.results"
local statistics = require "report.statistics"
local tables = require "tables"

-- Where `against` matches several arms, each arm gets the one that agrees with it on the axes that tell
-- those apart: its own network, say.
local function pairs_of(item, arms)
  local references = fields.select(arms, item.against)
  local axes, is_reference, found = fields.varying(references), {}, {}
  for _, reference in ipairs(references) do is_reference[reference] = true end
  for _, group in ipairs(fields.group(arms, axes)) do
    local reference = tables.filter(group, function(arm) return is_reference[arm] end)[1]
    for _, arm in ipairs(group) do
      if not is_reference[arm] then found[#found + 1] = { arm = arm, reference = reference } end
    end
  end
  return found, references[1] ~= nil
end

local function check_item(item, arms, study)
  fields.check_selector(study, arms, "against", item.against)
end

local function row_of(pair, measure)
  if not pair.reference then return { arm = pair.arm.name, pairs = 0, note = "no reference arm is like it" } end
  local by_seed = {}
  for _, run in ipairs(pair.reference.runs) do by_seed[run.seed] = results.value(run, measure) end
  local difference = statistics.estimate(tables.map(pair.arm.runs, function(run)
    local value = results.value(run, measure)
    return value and by_seed[run.seed] and value - by_seed[run.seed]
  end))
  return {
    arm = pair.arm.name, against = pair.reference.name, pairs = difference.count, difference = difference.mean,
    ci_low = difference.low, ci_high = difference.high, p = statistics.p_value(difference),
    note = notes.brief(pair.arm),
  }
end

local function make(page, item, arms)
  local measure = metrics.require(page, arms, item.metric or "accuracy", item.split)[1]
  local found, has_reference = pairs_of(item, arms)
  if not (measure and has_reference) then
    return print(measure and "No contrast: 'against' matches no arm.\n" or "No contrast: no run has ended.\n")
  end
  local rows = tables.map(found, function(pair) return row_of(pair, measure) end)
  local tested = tables.filter(rows, function(row) return row.p end)
  for at, p in ipairs(statistics.holm(tables.map(tested, function(row) return row.p end))) do tested[at].p_holm = p end
  local signed = metrics.format(measure.metric):gsub("%%", "%%+")
  page:table(item.file "contrast", {
    title = (item.title and item.title .. ". " or "") .. metrics.label(measure, true) .. ": differences paired by seed",
    columns = {
      { key = "arm", title = "Arm" },
      { key = "against", title = "Against" },
      { key = "pairs", title = "Pairs", format = "%d" },
      { key = "difference", title = "Difference", format = signed },
      { key = "ci_low", title = "95% from", format = signed },
      { key = "ci_high", title = "to", format = signed },
      { key = "p", title = "p", format = "%.3g" },
      { key = "p_holm", title = "p (Holm)", format = "%.3g" },
      { key = "note", title = "Note", optional = true },
    },
    rows = rows,
    notes = tables.append({
      ("Two-sided paired t-tests, with Holm's correction over the %d in this table; the intervals are not corrected. "
        .. "One pair, or differences that do not vary, give no test."):format(#tested),
    }, notes.on(page.study, arms)),
  })
end

return { fields = { against = "string|table", metric = "string?" }, check = check_item, make = make }
