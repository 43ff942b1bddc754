-- contrast { against = ... }: each arm's difference from a reference arm, paired by seed.
local check = require "check"
local columns = require "plots.columns"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local quantities = require "plots.quantities"
local results = require "store.results"
local selectors = require "plots.selectors"
local statistics = require "store.statistics"
local tables = require "tables"
local text = require "text"

local TESTS = "Two-sided paired t-tests, with Holm's correction over the %d in this table; "
  .. "the intervals are not corrected."

local function agree(arm, reference, axes)
  for _, axis in ipairs(axes) do
    local same = tables.show(planned.field(arm, axis)) == tables.show(planned.field(reference, axis))
    if not (same or planned.lacks(arm, axis) or planned.lacks(reference, axis)) then return false end
  end
  return true
end

-- Where `against` matches several arms, each arm gets the one that agrees with it on the axes that tell
-- those apart: its own network, say.
local function pairs_of(item, arms)
  local references = selectors.pick(arms, item.against, true)
  local axes, is_reference, found = fields.varying(references), {}, {}
  for _, reference in ipairs(references) do is_reference[reference] = true end
  for _, group in ipairs(references[1] and fields.group(arms, axes) or {}) do
    local own = tables.find(group, function(arm) return is_reference[arm] end)
    local alike = own and { own }
      or tables.filter(references, function(reference) return agree(group[1], reference, axes) end)
    for _, arm in ipairs(group) do
      for at = 1, is_reference[arm] and 0 or math.max(1, #alike) do
        found[#found + 1] = { arm = arm, reference = alike[at] }
      end
    end
  end
  return found, axes
end

local function chance(p)
  return p < 0.001 and "< 0.001" or ("%.3f"):format(p)
end

local function columns_of(signed)
  return {
    { key = "against", title = "Against", shared = function(name) return "against " .. name end },
    {
      key = "pairs", title = "Pairs", format = "%d", shared = function(count) return text.count(count + 0, "pair") end,
    },
    { key = "difference", title = "Difference", format = signed },
    { key = "ci_low", title = "95% interval", format = signed, optional = true },
    { key = "ci_high" },
    { key = "p", title = "p", format = chance, optional = true },
    { key = "p_holm", title = "p (Holm)", format = chance, optional = true },
    { key = "note", title = "Note", aside = true, optional = true },
  }
end

local function check_pair(pair, measure)
  local arm, reference = pair.arm, pair.reference
  if not reference then return end
  local unit, other = metrics.unit(arm, measure.metric), metrics.unit(reference, measure.metric)
  local fault = unit and other and unit ~= other and ("in different units, %s and %s"):format(unit, other)
  if measure.split ~= "train" and metrics.images_of(arm, measure) ~= metrics.images_of(reference, measure) then
    fault = ("on different %s images"):format(measure.split)
  end
  if fault then
    check.bad_input("'%s' and '%s' are measured %s, so their difference would mean nothing; "
      .. "part them with each or where", arm.name, reference.name, fault)
  end
end

local function check_item(item, arms, study)
  local spec = item.metric or metrics.foremost(arms)
  selectors.check(study, arms, "against", item.against)
  quantities.check(item, arms, { spec })
  columns.check_hidden(item, arms, columns_of "")
  local measure = metrics.find(arms, spec, item.split)[1]
  for _, part in ipairs(measure and fields.parts(arms, item.each) or {}) do
    -- Which arms of a `tune` will meet is not known yet.
    for _, pair in ipairs(not study.contest and pairs_of(item, part) or {}) do check_pair(pair, measure) end
  end
end

local function row_of(pair, quantity, signed)
  local arm, reference = pair.arm, pair.reference
  local row = { arm = arm.name, pairs = 0, note = "no reference arm is like it", shown = {} }
  if not reference then return row end
  row.against, row.note = reference.name,
    results.trouble(arm) or results.trouble(reference) and "against: " .. results.trouble(reference)
  if (arm.original or arm) == (reference.original or reference) then
    return tables.update(row, { note = "no effect" })
  end
  local difference = results.difference(arm, reference, quantity.measure, quantity)
  row.shown.ci_low = difference.low
    and ("[" .. signed .. ", " .. signed .. "]"):format(difference.low, difference.high):gsub("([[ ])%-", "%1−")
  return tables.update(row, {
    pairs = difference.count, difference = difference.mean, ci_low = difference.low, ci_high = difference.high,
    p = statistics.p_value(difference),
  })
end

local function notes_on_tests(item, rows, axes)
  local tested = tables.filter(rows, function(row) return row.p end)
  local same = tables.map(axes, function(axis) return (labels.heading(item, axis):gsub("^%u%l", string.lower)) end)
  return tables.join(
    { same[1] and ("Each arm is set against the one with the same %s."):format(table.concat(same, " and ")) },
    { tested[1] and TESTS:format(#tested) },
    { #tested < #rows and "One pair, or differences that do not vary, give no test." or nil })
end

-- A reference is named by what the arm does not share with it.
local function name_references(item, arms, found, rows, axes)
  local all, own = labels.telling(arms, { item.each }), labels.telling(arms, tables.join({ item.each }, axes))
  for at, pair in ipairs(found) do
    local is_alike = own[1] and not tables.find(axes, function(axis) return planned.lacks(pair.arm, axis) end)
    rows[at].shown.against = pair.reference and labels.arm(item, pair.reference, is_alike and own or all)
  end
end

local function make(page, item, arms)
  local measure = metrics.wanted(page, item, arms, item.metric or metrics.foremost(arms))[1]
  local found, axes = pairs_of(item, arms)
  if not measure then return page:remark "No contrast: no run has that metric." end
  if not found[1] then return page:remark "No contrast: 'against' matches no arm, or all." end
  local quantity, signed = quantities.new(item, measure), metrics.format(item, measure, arms):gsub("%%", "%%+")
  local rows = tables.map(found, function(pair)
    check_pair(pair, measure)
    return row_of(pair, quantity, signed)
  end)
  local tested = tables.filter(rows, function(row) return row.p end)
  for at, p in ipairs(statistics.holm(tables.map(tested, function(row) return row.p end))) do tested[at].p_holm = p end
  name_references(item, arms, found, rows, axes)
  local telling = fields.outermost_first(arms, labels.telling(arms, { item.each }))
  local named = columns.of_fields(item, rows, tables.map(found, function(pair) return pair.arm end), telling, {})
  local subject = metrics.label(item, measure, true) .. (item.epoch == "best" and " at the best epoch" or "")
  page:table(item, "contrast", {
    title = ("%s%s: differences paired by seed"):format(item.title and item.title .. ". " or "", subject),
    columns = tables.join({ { key = "arm" } }, named, columns_of(signed)), rows = rows,
    notes = tables.join(notes_on_tests(item, rows, axes), { quantities.note_on_choice(quantity, arms) }, item.notes,
      notes.on(page.study, arms, item)),
  })
end

return {
  help = "Gives each arm's difference from a reference arm, paired by seed, with its interval and a t-test.",
  shares = { looks.TABLE }, check = check_item, make = make,
  fields = {
    against = {
      selectors.TYPES, names = "arms", examples = { { rule = "dbpc" } },
      help = "The reference arm, chosen as with `where`. If several match, each arm is compared with the one that "
        .. "agrees with it on the other axes.",
    },
    metric = {
      "string?", help = "The metric to compare.", default = "accuracy", names = "metric",
      examples = { "loss", "psnr:2" },
    },
    epoch = quantities.FIELDS.epoch,
  },
}
