-- summary { metrics = { "accuracy", "psnr:2" } }: a row for each arm, at its final epoch. With `rows` or `columns`,
-- a pivot over those fields.
local bold = require "plots.bold"
local check = require "check"
local columns = require "plots.columns"
local fields = require "plots.fields"
local labels = require "plots.text.labels"
local looks = require "plots.looks"
local metrics = require "plots.metrics"
local notes = require "plots.text.notes"
local plotting = require "plots.draw.plotting"
local quantities = require "plots.quantities"
local results = require "store.results"
local store = require "store.runs"
local tables = require "tables"
local text = require "text"
local tuned = require "plots.tuned"

local SEED = { key = "seed", title = "Seed", names_row = true }
local TIME = { key = "core_seconds", title = "Core-seconds", format = "%.1f" }
local IMAGES = {
  { key = "train_images", title = "Training images", format = text.grouped, shared = columns.counted "training image" },
  { key = "test_images", title = "Test images", format = text.grouped, shared = columns.counted "test image" },
}

-- A table that names no metric shows the foremost and, in a plain list, the first layer of its companion.
local function entries_of(item, arms)
  if item.metrics then return item.metrics end
  local names = { metrics.foremost(arms), not (item.columns or item.rows) and metrics.COMPANION or nil }
  return tables.map(names, function(name)
    local first = metrics.find(arms, name, item.split)[1]
    return first and store.spec(name, first.layer)
  end)
end

local function check_item(item, arms)
  if not item.metrics then metrics.check_foremost(item, arms) end
  quantities.check(item, arms, entries_of(item, arms))
  columns.check_hidden(item, arms, tables.join(columns.PROTOCOL, IMAGES, { SEED, TIME }))
  if item.columns and (item.time or item.apart) then
    check.bad_input "a table with columns has no place for time or apart"
  elseif item.apart and item.top_seeds then
    check.bad_input "apart shows every seed, so it cannot go with top_seeds"
  end
end

-- What all the measured columns agree in, if they do. A probe has no split to speak of.
local function common(item, list, part)
  local values = tables.unique(tables.map(list, function(quantity)
    if part == "method" then return not quantity.quoted and quantities.method(quantity) or nil end
    return not metrics.about(quantity.measure.metric, item.study).one_split and quantity.measure.split or nil
  end))
  return not values[2] and values[1] or nil, #values
end

-- A heading says what the title cannot: the split and the method, where the columns differ in them.
local function headings_of(item, quantity, list)
  local _, splits = common(item, list, "split")
  local differs = quantity.quoted or not common(item, list, "method")
  local layer = quantity.measure.layer
  local details = tables.join({ layer and "layer " .. layer }, { differs and quantities.method(quantity) or nil })
  return metrics.heading(item, quantity.measure, splits > 1), table.concat(details, ", ")
end

local function heading_of(item, quantity, list)
  local heading, details = headings_of(item, quantity, list)
  return quantity.label or heading .. (details ~= "" and ", " .. details or "")
end

-- The fields of the rows: those that were asked for, and any others that it takes to tell the arms apart.
local function row_fields(item, arms)
  local asked = fields.list(item.rows)
  local known = tables.join({ item.columns }, { item.each }, asked)
  local shown = tables.join(asked, fields.outermost_first(arms, labels.telling(arms, known)))
  return (shown[1] or item.columns) and shown or { "arm" }
end

-- The fields of each row, and after them the values that a `tune` chose.
local function field_columns(item, rows, arms, named)
  local chosen = {}
  for _, arm in ipairs(arms) do
    tables.append(chosen, tables.map(tuned.choices(arm), function(each) return each.axis end))
  end
  if chosen[1] and named[1] == "arm" and not labels.is_named(arms[1]) then named = {} end
  local shown = columns.of_fields(item, rows, arms, tables.unique(tables.join(named, chosen)), fields.axes(arms))
  for at, arm in ipairs(arms) do
    for _, each in ipairs(tuned.choices(arm)) do
      local column = tables.find(shown, function(column) return column.field == each.axis end)
      column.title = "Chosen " .. labels.word(item, each.axis)
      columns.add_footnote(rows[at], column.key, each.edge and tuned.warning(each.edge))
    end
  end
  return shown
end

local function is_sibling(quantity, other)
  return other ~= nil and other.measure.metric == quantity.measure.metric
    and other.measure.split == quantity.measure.split
end

-- Neighbours of one metric stand under one heading, and one floor serves them all.
local function number_columns(item, arms, cells, list, taken)
  local shown, floor_key = {}, nil
  for at, quantity in ipairs(list) do
    local key = quantity.key .. (taken[quantity.key] and "_mean" or "")
    for _, cell in ipairs(cells) do columns.put(cell.row, key, cell.arm, quantity, arms) end
    bold.mark(cells, key, quantity)
    local column = {
      key = key, title = heading_of(item, quantity, list), format = metrics.format(item, quantity.measure, arms),
      margin = quantity.spread and quantity.spread.suffix,
    }
    local is_last = not is_sibling(quantity, list[at + 1])
    if not is_last or is_sibling(quantity, list[at - 1]) then
      local heading, details = headings_of(item, quantity, list)
      column.group = heading
      column.title = quantity.label or labels.capital(details ~= "" and details or quantities.method(quantity))
    end
    tables.append(shown, { column, (quantity.units or {})[2] and { key = key .. "_unit" } })
    floor_key = not quantity.quoted and key or floor_key
    if is_last and floor_key then
      tables.append(shown, columns.floors(item, floor_key, quantity.measure, arms))
      floor_key = nil
    end
  end
  return shown
end

local function plain_list(item, arms, list)
  local is_apart, averaged = plotting.apart(item, arms)
  local listed, taken = {}, {}
  for _, arm in ipairs(arms) do tables.append(listed, is_apart[arm] and results.apart(arm) or { arm }) end
  local rows = tables.map(listed, columns.protocol_of)
  local shown = tables.join({ { key = "arm" } }, field_columns(item, rows, listed, row_fields(item, arms)),
    { item.apart and SEED or nil })
  for _, column in ipairs(shown) do taken[column.key] = true end
  local cells = tables.map(listed, function(arm, at)
    local row = rows[at]
    row.seed, row.core_seconds = arm.seed or row.seed, item.time and results.core_seconds(arm).mean or nil
    if item.study.contest then row.train_images, row.test_images = arm.train_images, arm.test_images end
    return { row = row, arm = arm }
  end)
  tables.append(shown, number_columns(item, arms, cells, list, taken))
  local protocol = tables.join({ item.time and TIME or nil }, item.study.contest and IMAGES, columns.PROTOCOL)
  for _, column in ipairs(protocol) do
    shown[#shown + 1] = not taken[column.key] and column or nil
  end
  local remarks = tables.join(quantities.notes(list, averaged), bold.notes(list, averaged))
  remarks[#remarks + 1] = item.time and notes.ON_CORE_SECONDS or nil
  return shown, rows, remarks
end

local function pivot_cell(item, row, key, arm, quantity, arms)
  columns.put(row, key, arm, quantity, arms)
  if quantity.quoted then return { row = row, arm = arm } end
  columns.add_footnote(row, key, results.trouble(arm) and labels.capital(results.trouble(arm)) .. ".")
  for _, chosen in ipairs(tuned.choices(arm)) do
    columns.add_footnote(row, key, ("Chosen: %s."):format(tuned.describe(item, arm, chosen)))
  end
  return { row = row, arm = arm }
end

local function pivot(item, arms, list)
  local named = row_fields(item, arms)
  local groups, row_of, floors = fields.group(arms, named), {}, {}
  local rows = tables.map(groups, function(group)
    local row = { shown = {}, bold = {}, footnotes = {} }
    for _, arm in ipairs(group) do row_of[arm] = row end
    return row
  end)
  local shown = columns.of_fields(item, rows, tables.map(groups, function(group) return group[1] end), named, {})
  local parts = fields.sorted_parts(arms, item.columns)
  for _, quantity in ipairs(list) do
    for _, part in ipairs(parts) do
      local key, described = quantity.key .. " " .. part.key, labels.describe(item, part.example, item.columns)
      bold.mark(tables.map(part, function(arm) return pivot_cell(item, row_of[arm], key, arm, quantity, arms) end),
        key, quantity)
      tables.append(shown, { {
        key = key, format = metrics.format(item, quantity.measure, arms),
        margin = quantity.spread and quantity.spread.suffix,
        title = list[2] and described or labels.value(item, part.example, item.columns),
        group = list[2] and heading_of(item, quantity, list) or labels.field(item, item.columns),
        flat = not list[2] and described or nil,
      }, (quantity.units or {})[2] and { key = key .. "_unit" } })
    end
    tables.append(floors, notes.on_floors(item, arms, quantity.measure))
  end
  return shown, rows, tables.join(quantities.notes(list, arms), bold.notes(list, arms), tables.unique(floors),
    item.study.contest and notes.on_images(item, arms))
end

local function title_of(item, list)
  local title, method, split = item.title or item.study.declaration.title, common(item, list, "method"),
    common(item, list, "split")
  if item.columns and #list == 1 then
    local how = method and " at the " .. method or ", quoted"
    return (title and title .. ". " or "") .. metrics.label(item, list[1].measure, true) .. how
  end
  local words = tables.join({ method }, { split and metrics.SPLIT_WORDS[split] .. " split" })
  return title or item.study.name .. (words[1] and ": " .. table.concat(words, ", ") or "")
end

local function make(page, item, arms)
  local list = quantities.list(page, item, arms, entries_of(item, arms))
  local shown, rows, remarks = (item.columns and pivot or plain_list)(item, arms, list)
  page:table(item, "table", {
    title = title_of(item, list), columns = shown, rows = rows,
    notes = tables.join(remarks, tuned.notes(page.study), item.notes, notes.on(page.study, arms, item, true)),
  })
end

return {
  help = "Gives each arm's means over its seeds. With `rows` and `columns`, it is a pivot table.",
  shares = { looks.TABLE }, check = check_item, make = make,
  fields = tables.merge(quantities.FIELDS, {
    metrics = {
      "list?", default = "accuracy, and the PSNR of layer 2", entries = quantities.ENTRY_FIELDS,
      help = 'The metric of each column. An entry may be a table, such as `{ "accuracy", split = "train" }`. '
        .. "It can then have its own `split`, `epoch`, `top_seeds`, `spread`, `best`, `label`, `quoted` and `source`.",
      examples = { { "accuracy", "loss" }, { "psnr" }, { "error", { "error", epoch = "best", spread = "sd" } } },
    },
    rows = {
      "string|list?", help = "The settings or axes that name the rows.", names = "field", examples = { "rule" },
    },
    columns = {
      "string?", help = "Each value of this setting or axis gets a column.", names = "field",
      examples = { "lr_w", "rule" },
    },
    time = { "boolean?", help = "Adds a column with the cost of training.", examples = { true } },
    apart = looks.APART,
  }),
}
