-- comparison { methods = { { "DBPC-FCN", "released/fcn-mnist", ..., data = "mnist" }, ... } }:
-- measured arms beside the published figures of their method.
local bold = require "plots.bold"
local check = require "check"
local columns = require "plots.columns"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local published = require "plots.published"
local quantities = require "plots.quantities"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"

local METHOD_FIELDS = { data = "string?", quoted = "boolean?", rule = "boolean?", note = "string?", label = "string?" }

local NAMING = {
  { key = "method", title = "Method", names_row = true },
  { key = "data", title = "Data", optional = true, names_row = true },
  { key = "layer", title = "Layer", format = "%d", optional = true, names_row = true },
}

local function quotes_of(item, method)
  if method.quoted == false then return {} end
  return published.of(method[1], method.data or item.data or "mnist")
end

-- Each as { name, label =, note = }, with the arm itself if this scale has it.
local function entries_of(method, arms)
  return tables.map({ table.unpack(method, 2) }, function(given)
    local entry = type(given) == "table" and tables.merge(given) or { given }
    entry.arm = tables.find(arms, function(arm) return arm.name == entry[1] end)
    return entry
  end)
end

local function check_named_fields(what, given, types)
  for key, value in tables.sorted(given) do
    if type(key) == "string" and key ~= "arm" then check.fields(what, { [key] = value }, types) end
  end
end

local function check_item(item, arms, study)
  local names = tables.map(arms, function(arm) return arm.name end)
  for _, method in ipairs(item.methods) do
    if type(method) ~= "table" or not text.is_label(method[1]) then
      check.bad_input 'write each method as { "its name", "an arm", ... }'
    end
    check_named_fields("a method", method, METHOD_FIELDS)
    quotes_of(item, method)
    for _, entry in ipairs(entries_of(method, arms)) do
      check_named_fields("a method's arm", entry, { label = "string?", note = "string?" })
      if not entry.arm and not study.lacks_arms then
        check.bad_input("there is no arm '%s'%s", tables.show(entry[1]), check.suggest(entry[1], names))
      end
    end
  end
  if (item.split or "test") ~= "test" then check.bad_input "published figures are of the test split" end
  for _, name in ipairs(item.metrics or { metrics.foremost(arms) }) do
    if select(2, metrics.parse(name)) then check.bad_input("'%s': a comparison has a row for every layer", name) end
    metrics.check(item, arms, name, "test")
  end
  columns.check_hidden(item, arms, tables.join(NAMING, columns.PROTOCOL))
  if item.stored then published.stored(item.stored) end
end

-- The layers that are quoted or, for a method without any, those that were measured. 0 stands for none.
local function layers_of(names, quotes, arms)
  local quoted, measured = {}, {}
  for _, name in ipairs(names) do
    for _, quote in ipairs(quotes) do
      if quote.metric == name then quoted[tonumber(quote.layer or 0)] = true end
    end
    for _, measure in ipairs(metrics.find(arms, name, "test")) do measured[measure.layer or 0] = true end
  end
  if next(quoted) then return tables.keys(quoted) end
  return next(measured) and tables.keys(measured) or { 0 }
end

local function put_stored(row, name, stored)
  if not stored then return end
  row[name .. "_stored"], row.stored_seeds = tonumber(stored.mean), tonumber(stored.seeds)
  row[name .. "_stored_ci95"] = stored.ci_high and stored.ci_high - stored.mean
  columns.add_footnote(row, name .. "_stored",
    stored.reduced and ("Reduced at full scale too: %s."):format(stored.reduced))
end

local function row_of(item, method, entry, layer, figures)
  local arm = entry.arm
  local row = arm and columns.protocol_of(arm)
    or { arm = entry[1], note = entry[1] and "run at full scale only" or "not run here", shown = {}, bold = {} }
  row.method, row.layer, row.footnotes = method[1], layer, { method = { method.note }, arm = { entry.note } }
  row.data = not item.data and method.data or nil
  row.shown.method, row.shown.arm = method.label, entry.label or entry[1] and labels.given(item, entry[1])
  row.shown.data = row.data and labels.of_value(item, "data", row.data)
  row.parameters_quoted = not layer and figures.quote "parameters" or nil
  for _, name in ipairs(item.metrics) do
    row[name .. "_quoted"] = figures.quote(name, layer)
    put_stored(row, name, entry[1] and figures.stored and figures.stored(entry[1], name, layer))
    local quantity = quantities.new(item, store.measure("test", name, layer))
    if arm then columns.put(row, name, arm, quantity, figures.arms) end
    item.measures[#item.measures + 1] = arm and row[name] and quantity.measure
  end
  if arm and row.seeds > 0 and not row[item.metrics[1]] then
    row.note = (row.note and row.note .. "; " or "") .. "has no " .. item.metrics[1]
  end
  for _, key in ipairs(arm and item.settings or {}) do row[key] = planned.field(arm, key) end
  return row
end

local function columns_of_metric(item, name, arms, has_stored)
  local measure = store.measure("test", name)
  local margin = quantities.new(item, measure).spread.suffix
  local own = tables.join({
    { key = name .. "_quoted", title = "Quoted", optional = true },
    has_stored and { key = name .. "_stored", title = "Full scale", margin = "_ci95", optional = true } or nil,
  }, {
    { key = name, title = has_stored and "This run" or "Measured", margin = margin },
  }, columns.floors(item, name, measure, arms))
  local shared = { group = metrics.heading(item, measure), format = metrics.format(item, measure, arms) }
  return tables.map(own, function(column) return tables.update(column, shared) end)
end

local function columns_of(item, arms, rows, has_stored)
  local by_layer = tables.find(rows, function(row) return row.layer end)
  local shown = tables.join(NAMING,
    { { key = "arm", title = labels.heading(item, "arm"), optional = true, names_row = true } })
  for _, key in ipairs(item.settings or {}) do shown[#shown + 1] = { key = key, title = labels.heading(item, key) } end
  for _, name in ipairs(item.metrics) do
    tables.append(shown, columns_of_metric(item, name, arms, has_stored))
  end
  local counts = { group = "Parameters", format = text.grouped, optional = true }
  return tables.join(shown, {
    tables.merge(counts, { key = "parameters_quoted", title = not by_layer and "Quoted" or nil }),
    tables.merge(counts, { key = "parameters", title = not by_layer and "Counted" or nil }),
    table.unpack(columns.PROTOCOL, 2),
  })
end

-- For reading, a method and its data are named once.
local function name_once(rows, first)
  for at = first + 1, #rows do
    rows[at].shown.method, rows[at].shown.data, rows[at].footnotes.method = "", "", nil
  end
end

local function note_on_stored(item, rows)
  local counts = {}
  for _, row in ipairs(rows) do counts[row.stored_seeds or 0] = true end
  counts[0] = nil
  counts = tables.keys(counts)
  return counts[1] and ("Full scale: our stored result (results/full/%s), over %s, ± its 95%% interval."):format(
    item.stored,
    (counts[2] and counts[1] .. " to " or "") .. text.count(counts[#counts], "seed"))
end

local function make(page, item, arms)
  item.metrics = item.metrics or { metrics.foremost(arms) }
  local rows, sources, shown, cells = {}, {}, {}, {}
  local stored = item.stored and page.study.scale == "quick" and published.stored(item.stored)
  for _, method in ipairs(item.methods) do
    local quotes, entries, first = quotes_of(item, method), entries_of(method, arms), #rows + 1
    local own = tables.map(entries, function(entry) return entry.arm end)
    local figures = { stored = stored, arms = arms, quote = function(metric, layer)
      local value, source = published.value(quotes, metric, layer)
      sources[#sources + 1] = source
      return value
    end }
    entries = tables.filter(entries, function(entry) return entry.arm or stored or not own[1] end)
    for _, layer in ipairs((entries[1] or quotes[1]) and layers_of(item.metrics, quotes, own) or {}) do
      for _, entry in ipairs(entries[1] and entries or { {} }) do
        rows[#rows + 1] = row_of(item, method, entry, layer > 0 and layer or nil, figures)
        cells[#cells + 1] = entry.arm and layer == 0 and { row = rows[#rows], arm = entry.arm } or nil
      end
    end
    if rows[first] then rows[first].starts_section = method.rule end
    name_once(rows, first)
    tables.append(shown, own)
  end
  local list = tables.map(item.metrics, function(name) return quantities.new(item, store.measure("test", name)) end)
  for _, quantity in ipairs(page.study.scale == "full" and list or {}) do bold.mark(cells, quantity.key, quantity) end
  shown, item.measures = tables.unique(shown), tables.unique(item.measures)
  page:table(item, "comparison", {
    title = item.title or page.study.declaration.title or page.study.name,
    columns = columns_of(item, shown, rows, stored), rows = rows,
    notes = tables.join(quantities.notes(list, shown), bold.notes(list, shown), { published.note(sources) },
      { note_on_stored(item, rows) }, item.notes, notes.on(page.study, shown, item, true)),
  })
end

return {
  help = "Sets arms beside the published figures of their methods, which are in `results/published.csv`.",
  shares = { looks.TABLE }, check = check_item, make = make,
  fields = {
    methods = {
      "list", examples = { { { "DBPC-FCN" } } },
      help = 'Each entry is a method and its arms, as in `{ "DBPC-FCN", "an arm", "another" }`. An entry may also '
        .. "have `data`, `label`, `quoted = false`, a `note` for a footnote, and `rule = true` for a line above it. "
        .. 'An arm may be a table too, as in `{ "an arm", label = "Ours", note = "A footnote." }`.',
    },
    data = { "string?", help = "The data set of the quoted figures.", default = '"mnist"', examples = { "mnist" } },
    metrics = {
      "list?", help = "The metrics to show. A metric with layers gets a row for each layer.", default = "accuracy",
      examples = { { "accuracy", "psnr" } },
    },
    settings = {
      "list?", help = "Each of these settings or axes gets a column.", names = "field", examples = { { "lr_w" } },
    },
    stored = {
      "string?", examples = { "table2" },
      help = "Names a study whose full-scale results are built into dbpc. The quick scale shows those too.",
    },
    best = quantities.FIELDS.best,
    spread = quantities.FIELDS.spread,
  },
}
