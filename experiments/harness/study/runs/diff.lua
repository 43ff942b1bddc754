-- `dbpc runs diff`: how two runs differ in settings, origin and results.
local catalogue = require "study.runs.catalogue"
local check = require "check"
local files = require "native.files"
local native = require "native.runs"
local store = require "store.runs"
local table_text = require "plots.text.table_text"
local tables = require "tables"
local text = require "text"

local FACTS = {
  "id", "data_hash", "images", "parameters", "arithmetic", "version", "revision", "kernels", "blas", "device",
  "threads", "outcome", "epochs_done", "train_seconds",
}

-- `typed` is any run's folder, or the start of a stored run's name.
local function find(results, typed)
  local folder = typed
  if not files.exists(typed .. "/run.json") then
    local start = typed:gsub("/+$", ""):match "[^/]*$"
    if start:find "^%x+$" then start = store.short(start) end
    local names = tables.filter(catalogue.names(results), function(name) return name:sub(1, #start) == start end)
    if not names[1] then check.bad_input("'%s' is neither a run's folder nor a run in %s", typed, results) end
    if names[2] and names[1] ~= start then check.bad_input("'%s' may be any of %s", typed, text.some(names, 4)) end
    folder = catalogue.run(results, names[1]).folder
  end
  local run = { name = folder:gsub("/+$", ""):match "[^/]*$", folder = folder, record = native.record(folder, true) }
  run.metrics = catalogue.latest_metrics(run) or check.bad_input("%s/metrics.csv is damaged", folder)
  return run
end

local function show(value)
  if type(value) ~= "table" then return value == nil and "(none)" or tables.show(value) end
  return value[1] and "{" .. table.concat(tables.map(value, show), ",") .. "}" or tables.show_record(value)
end

local function differences(keys, one, other)
  return tables.map(keys, function(key)
    local a, b = show(one[key]), show(other[key])
    if key == "id" or key == "data_hash" then a, b = store.short(a), store.short(b) end
    return a ~= b and { key = key, one = a, other = b } or nil
  end)
end

local LONGEST_LINE = 60

local function lines_of_rule(run)
  local path, lines = run.folder .. "/rule.lua", {}
  for line in (files.exists(path) and files.read(path) or ""):gmatch "[^\n]*" do lines[#lines + 1] = line end
  return files.exists(path) and lines or nil
end

-- A rule's file may have been edited between two runs, and each run has its own copy.
local function edit_of_rule(one, other)
  local ours, theirs = lines_of_rule(one), lines_of_rule(other)
  local function shown(line) return text.printable(line and line:match "^%s*(.*)":sub(1, LONGEST_LINE) or "(none)") end
  for at = 1, ours and theirs and math.max(#ours, #theirs) or 0 do
    if ours[at] ~= theirs[at] then
      return { key = "rule.lua, from line " .. at, one = shown(ours[at]), other = shown(theirs[at]) }
    end
  end
end

local function compare_metrics(runs)
  local rows, by_key = {}, {}
  for _, side in ipairs { "one", "other" } do
    for _, each in ipairs(runs[side].metrics) do
      local key = each.split .. " " .. store.spec(each.metric, each.layer)
      if not by_key[key] then rows[#rows + 1] = { key = key } end
      local row = by_key[key] or rows[#rows]
      by_key[key], row[side] = row, each.value
      local change = row.one and row.other and row.other - row.one
      row.change = change ~= 0 and change or nil
    end
  end
  return rows
end

---@param request Request
return function(request)
  local results = request.options.results
  local one, other = find(results, request.words[1]), find(results, request.words[2])
  local function section(title, rows, format)
    if not rows[1] then return print(title .. ": none\n") end
    print(table_text.terminal { title = title, rows = rows, notes = {}, columns = {
      { key = "key", title = "" },
      { key = "one", title = one.name, format = format },
      { key = "other", title = other.name, format = format },
      { key = "change", title = "Difference", format = "%+.4g", optional = true },
    } })
  end
  local settings = tables.keys(tables.merge(one.record.settings, other.record.settings))
  section("Settings that differ",
    tables.append(differences(settings, one.record.settings, other.record.settings), { edit_of_rule(one, other) }))
  section("Other differences", differences(FACTS, one.record, other.record))
  section("Metrics of the latest epoch", compare_metrics { one = one, other = other }, "%.5g")
end
