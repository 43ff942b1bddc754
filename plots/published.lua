-- The quoted figures of results/published.csv, and the full-scale ones that this program carries.
local check = require "check"
local csv = require "csv"
local embedded = require "native.embedded"
local tables = require "tables"

local published = {}

---@class Quote
---@field method string
---@field data string
---@field metric string
---@field layer string?
---@field value string
---@field source string

local PATH = "results/published.csv"

---@type Quote[]
local quotes = csv.records(csv.parse(embedded[PATH], PATH))

---Every figure of one method on one data set.
---@param method string
---@param data string
---@return Quote[]
function published.find(method, data)
  return tables.filter(quotes, function(quote) return quote.method == method and quote.data == data end)
end

---Likewise, where having none is a slip.
---@param method string
---@param data string
---@return Quote[]
function published.of(method, data)
  local found = published.find(method, data)
  if found[1] then return found end
  local methods = tables.map(quotes, function(quote) return quote.data == data and quote.method or nil end)
  check.bad_input("nothing is quoted for '%s' on '%s'%s", method, data, check.suggest(method, methods))
end

---@param found Quote[]
---@param metric string
---@param layer integer?
---@return number? value, string? source
function published.value(found, metric, layer)
  for _, quote in ipairs(found) do
    if quote.metric == metric and tonumber(quote.layer or "") == layer then
      return tonumber(quote.value), quote.source
    end
  end
end

---The note on quoted figures. A source is named once, with all its places: "Qiu et al., Table II and Table I".
---@param sources string[]
---@return string?
function published.note(sources)
  local works = tables.group(tables.unique(sources), function(source)
    return source:match "^(.*), Table %w+$" or source
  end)
  local named = tables.map(works, function(work)
    local places = tables.map(work, function(source) return source:match ", (Table %w+)$" end)
    return work.key .. (places[1] and ", " .. table.concat(places, " and ") or "")
  end)
  return named[1] and ("Quoted: the published figure, not measured here. From %s."):format(table.concat(named, "; "))
end

---The summary.csv of a study in results/full, as a function from an arm's name and a measure to its row.
---@param study string
---@return fun(arm: string, metric: string, layer: integer?): table<string, string>?
function published.stored(study)
  local path, rows = ("results/full/%s/summary.csv"):format(study), {}
  if not embedded[path] then check.bad_input("this program carries no full-scale results of a study '%s'", study) end
  for _, row in ipairs(csv.records(csv.parse(embedded[path], path))) do
    if row.split == "test" and row.mean then
      rows[table.concat({ row.arm, row.metric, row.layer or "" }, "\n")] = row
    end
  end
  return function(arm, metric, layer) return rows[table.concat({ csv.inert(arm), metric, layer or "" }, "\n")] end
end

return published
