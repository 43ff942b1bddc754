-- comparison { methods = { { "DBPC-FCN", "released/fcn-mnist", ..., data = "mnist" }, ... } }:
-- measured arms beside the published figures of their method.
local check = require "check"
local columns = require "plots.columns"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local planned = require "store.planned"
local published = require "plots.published"
local store = require "store.store"
local tables = require "tables"
local text = require "text"

local METHOD_FIELDS = { data = "string?", quoted = "boolean?", rule = "boolean?", note = "string?", label = "string?" }

local function quotes_of(item, method)
  return method.quoted ~= false and published.of(method[1], method.data or item.data or "mnist") or {}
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
  for _, name in ipairs(item.metrics or { "accuracy" }) do
    if select(2, metrics.parse(name)) then check.bad_input("'%s': a comparison has a row for every layer", name) end
    metrics.check(study, arms, name, "test")
  end
  fields.check(arms, item.settings)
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
  return tables.keys(next(quoted) and quoted or next(measured) and measured or { [0] = true })
end

local function put_stored(row, name, stored)
  if not stored then return end
  row[name .. "_stored"], row.stored_seeds = tonumber(stored.mean), tonumber(stored.seeds)
  row[name .. "_stored_ci95"] = stored.ci_high and stored.ci_high - stored.mean
  row.footnotes[name .. "_stored"] = stored.reduced and ("Reduced at full scale too: %s."):format(stored.reduced)
end

local function row_of(item, method, entry, layer, figures)
  local arm = entry.arm
  local row = arm and columns.protocol_of(arm)
    or { arm = entry[1], note = entry[1] and "run at full scale only" or "not run here", shown = {}, bold = {} }
  row.method, row.layer, row.footnotes = method[1], layer, { method = method.note, arm = entry.note }
  row.data = not item.data and method.data or nil
  row.shown.method, row.shown.arm = method.label, entry.label or entry[1] and labels.given(item, entry[1])
  row.shown.data = row.data and labels.of_value(item, "data", row.data)
  row.parameters_quoted = not layer and figures.quote "parameters" or nil
  for _, name in ipairs(item.metrics) do
    row[name .. "_quoted"] = figures.quote(name, layer)
    put_stored(row, name, entry[1] and figures.stored and figures.stored(entry[1], name, layer))
    if arm then columns.put(row, name, arm, store.measure("test", name, layer)) end
  end
  if arm and row.seeds > 0 and not row[item.metrics[1]] then
    row.note = (row.note and row.note .. "; " or "") .. "has no " .. item.metrics[1]
  end
  for _, key in ipairs(arm and item.settings or {}) do row[key] = planned.field(arm, key) end
  return row
end

local function columns_of_metric(item, name, arms, has_stored)
  local measure = store.measure("test", name)
  local own = tables.join({
    { key = name .. "_quoted", title = "Quoted", optional = true },
    has_stored and { key = name .. "_stored", title = "Full scale", margin = true, optional = true } or nil,
  }, {
    { key = name, title = has_stored and "This run" or "Measured", margin = true }, columns.floor(item, name, measure),
  })
  return tables.map(own, function(column)
    return tables.update(column, { group = metrics.heading(item, measure), format = metrics.format(measure, arms) })
  end)
end

local function columns_of(item, arms, has_stored, by_layer)
  local shown = {
    { key = "method", title = "Method", names_row = true },
    { key = "data", title = "Data", optional = true, names_row = true },
    { key = "layer", title = "Layer", format = "%d", optional = true, names_row = true },
    { key = "arm", title = labels.heading(item, "arm"), optional = true, names_row = true },
  }
  for _, key in ipairs(item.settings or {}) do shown[#shown + 1] = { key = key, title = labels.heading(item, key) } end
  for _, name in ipairs(item.metrics) do tables.append(shown, columns_of_metric(item, name, arms, has_stored)) end
  local counts = { group = "Parameters", format = text.grouped, optional = true }
  return tables.join(shown, {
    tables.merge(counts, { key = "parameters_quoted", title = not by_layer and "Quoted" or nil }),
    tables.merge(counts, { key = "parameters", title = not by_layer and "Counted" or nil }),
    table.unpack(columns.PROTOCOL, 2),
  })
end

-- "Qiu et al., Table II and Table I": a source is named once, with all its places.
local function note_on_sources(sources)
  local works = tables.group(tables.unique(sources), function(source)
    return source:match "^(.*), Table %w+$" or source
  end)
  local named = tables.map(works, function(work)
    local places = tables.map(work, function(source) return source:match ", (Table %w+)$" end)
    return work.key .. (places[1] and ", " .. table.concat(places, " and ") or "")
  end)
  return named[1] and ("Quoted: the published figure, not measured here. From %s."):format(table.concat(named, "; "))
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
  item.metrics = item.metrics or { "accuracy" }
  local rows, sources, shown, cells = {}, {}, {}, {}
  local stored = item.stored and page.study.scale == "quick" and published.stored(item.stored)
  for _, method in ipairs(item.methods) do
    local quotes, entries, first = quotes_of(item, method), entries_of(method, arms), #rows + 1
    local own = tables.map(entries, function(entry) return entry.arm end)
    local figures = { stored = stored, quote = function(metric, layer)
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
  local has_bold = false
  for _, name in ipairs(page.study.scale == "full" and item.metrics or {}) do
    has_bold = columns.embolden(item, cells, name, store.measure("test", name)) or has_bold
  end
  shown = tables.unique(shown)
  local remarks = columns.notes(shown, has_bold)
  remarks[#remarks + 1] = note_on_sources(sources)
  remarks[#remarks + 1] = note_on_stored(item, rows)
  page:table(item.file "comparison", {
    title = item.title or page.study.declaration.title or page.study.name,
    columns = columns_of(item, shown, stored, tables.find(rows, function(row) return row.layer end)), rows = rows,
    notes = tables.join(remarks, item.notes or {}, notes.on(page.study, shown, item, true)),
  }, item.width)
end

return {
  fields = tables.merge(looks.TABLE, {
    methods = "list", data = "string?", metrics = "list?", settings = "list?", notes = "list?", stored = "string?",
    best = "string|boolean?",
  }),
  check = check_item,
  make = make,
}
