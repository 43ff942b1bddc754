-- comparison { methods = { { "DBPC-FCN", "released/fcn-mnist", ..., data = "mnist" }, ... } }:
-- measured arms beside the published figures of their method.
local check = require "check"
local columns = require "report.columns"
local metrics = require "report.metrics"
local notes = require "report.notes"
local plan = require "study.plan"
local published = require "report.published"
local store = require "study.store"
local tables = require "tables"
local text = require "text"

local function quotes_of(item, method)
  return method.quoted ~= false and published.of(method[1], method.data or item.data or "mnist") or {}
end

local function arms_of(method, arms)
  return tables.map({ table.unpack(method, 2) }, function(name)
    return tables.filter(arms, function(arm) return arm.name == name end)[1]
  end)
end

local function check_item(item, arms, study)
  local names = tables.map(arms, function(arm) return arm.name end)
  for _, method in ipairs(item.methods) do
    if type(method) ~= "table" or not text.is_label(method[1]) then
      check.bad_input 'write each method as { "its name", "an arm", ... }'
    end
    quotes_of(item, method)
    for _, name in ipairs(not study.lacks_arms and { table.unpack(method, 2) } or {}) do
      if not arms_of({ "", name }, arms)[1] then
        check.bad_input("there is no arm '%s'%s", name, check.suggest(name, names))
      end
    end
  end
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

local function row_of(item, method, arm, layer, quote)
  local row = arm and columns.protocol_of(arm) or { note = method[2] and "run at full scale only" or "not run here" }
  row.method, row.layer = method[1], layer
  row.data = not item.data and method.data or nil
  row.parameters_quoted = not layer and quote "parameters" or nil
  for _, name in ipairs(item.metrics) do
    row[name .. "_quoted"] = quote(name, layer)
    if arm then columns.put(row, name, arm, store.measure("test", name, layer)) end
  end
  if arm and row.seeds > 0 and not row[item.metrics[1]] then
    row.note = (row.note and row.note .. "; " or "") .. "has no " .. item.metrics[1]
  end
  for _, key in ipairs(arm and item.settings or {}) do row[key] = plan.field(arm, key) end
  return row
end

local function columns_of(item)
  local shown = {
    { key = "method", title = "Method" },
    { key = "data", title = "Data", optional = true },
    { key = "layer", title = "Layer", format = "%d", optional = true },
    { key = "arm", title = "Arm" },
  }
  for _, key in ipairs(item.settings or {}) do shown[#shown + 1] = { key = key, title = key } end
  for _, name in ipairs(item.metrics) do
    shown[#shown + 1] = { key = name .. "_quoted", title = "Quoted", format = metrics.format(name), optional = true }
    local title = name == "accuracy" and "Accuracy (%)" or name
    tables.append(shown, columns.of_measure(name, title, store.measure("test", name)))
  end
  shown[#shown + 1] = { key = "parameters_quoted", title = "Quoted", format = text.grouped, optional = true }
  return tables.append(shown, columns.PROTOCOL)
end

local function make(page, item, arms)
  item.metrics = item.metrics or { "accuracy" }
  local rows, sources, shown = {}, {}, {}
  for _, method in ipairs(item.methods) do
    local quotes, own = quotes_of(item, method), arms_of(method, arms)
    local function quote(metric, layer)
      local value, source = published.value(quotes, metric, layer)
      sources[#sources + 1] = source
      return value
    end
    local first = #rows + 1
    for _, layer in ipairs((own[1] or quotes[1]) and layers_of(item.metrics, quotes, own) or {}) do
      for _, arm in ipairs(own[1] and own or { false }) do
        rows[#rows + 1] = row_of(item, method, arm, layer > 0 and layer or nil, quote)
      end
    end
    if rows[first] then rows[first].rule = method.rule end
    tables.append(shown, own)
  end
  local remarks = notes.on_intervals(shown, "± is")
  if sources[1] then
    remarks[#remarks + 1] = "Quoted: the published figure for the column to its right, not measured here. From "
      .. table.concat(tables.unique(sources), "; ") .. "."
  end
  for _, name in ipairs(item.metrics) do
    if metrics.floor(store.measure("test", name)) then remarks[#remarks + 1] = columns.FLOOR_NOTE end
  end
  remarks = tables.append(tables.unique(remarks), item.notes or {})
  page:table(item.file "comparison", {
    title = item.title or page.study.declaration.title or page.study.name,
    columns = columns_of(item),
    rows = rows,
    notes = tables.append(remarks, notes.on(page.study, tables.unique(shown))),
  })
end

return {
  fields = { methods = "list", data = "string?", metrics = "list?", settings = "list?", notes = "list?" },
  check = check_item,
  make = make,
}
