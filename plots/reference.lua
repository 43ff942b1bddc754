-- `dbpc items`: the kinds of tables and figures with their fields, for a reader, for the manual, or for a program.
local check = require "check"
local formats = require "native.formats"
local kinds = require "plots.kinds"
local looks = require "plots.looks"
local tables = require "tables"
local text = require "text"

local reference = {}

local WIDTH = 110

local function meaning_of(field)
  return field.help .. (field[1]:find "%?$" and "" or " It must be given.")
end

local function type_of(field)
  return (field[1]:gsub("%?", ""):gsub("|", ", "):gsub("count", "whole number"))
end

local function in_markdown(lines, heading, intro, fields)
  tables.append(lines, { "## " .. heading, "", intro, "" })
  if not next(fields) then return end
  tables.append(lines, { "| Field | Type | Default | Meaning |", "|---|---|---|---|" })
  for key, field in tables.sorted(fields) do
    local kind = field.choices and looks.alternatives(field.choices) or type_of(field)
    lines[#lines + 1] = ("| `%s` | %s | %s | %s |"):format(key, kind, field.default or "", meaning_of(field))
  end
  lines[#lines + 1] = ""
end

local function in_plain(lines, heading, intro, fields)
  tables.append(lines, { heading:gsub("`", ""), "  " .. table.concat(text.wrap(intro:gsub("`", ""), WIDTH), "\n  ") })
  for key, field in tables.sorted(fields) do
    local kind = field.choices and looks.alternatives(field.choices) or type_of(field)
    local default = field.default and "; by default " .. field.default or ""
    local words = ("%s (%s%s)"):format(meaning_of(field), kind, default)
    local wrapped = text.wrap(words:gsub("`", ""), WIDTH - 18)
    lines[#lines + 1] = ("    %-14s"):format(key) .. table.concat(wrapped, "\n" .. (" "):rep(18))
  end
  lines[#lines + 1] = ""
end

local function intro_of(kind)
  local sets = tables.map(kind.shares, function(set) return "“" .. set.title .. "”" end)
  return table.concat(tables.join({ kind.help }, { kind.needs and ("It needs %s."):format(kind.needs) },
    { kind.of_trials and "Every `tune` gets one, unless its report lists its own." },
    { ("It also takes the fields under %s."):format(table.concat(sets, ", ")) }), " ")
end

-- Each kind with its own fields, and then the sets of fields that they share.
local function pages(shown, section, with_style)
  local lines, sets = {}, {}
  for _, kind in ipairs(shown) do
    section(lines, "`" .. kind.verb .. "`", intro_of(kind), kind.fields)
    tables.append(sets, kind.shares)
  end
  if with_style then
    local keys = tables.map(tables.keys(looks.STYLE), function(key) return "`" .. key .. "`" end)
    section(lines, "`style`", ("Sets these fields for all the figures of a report: %s. `labels` applies to tables too.")
      :format(table.concat(keys, ", ")), {})
  end
  for _, set in ipairs(tables.unique(sets)) do
    local takers = tables.filter(shown, function(kind)
      return tables.find(kind.shares, function(each) return each == set end)
    end)
    local verbs = tables.map(takers, function(kind) return "`" .. kind.verb .. "`" end)
    section(lines, set.title, ("These are fields of %s."):format(table.concat(verbs, ", ")), set.fields)
  end
  return table.concat(lines, "\n")
end

-- A value as a study would write it.
local function literal(value)
  if type(value) ~= "table" then return type(value) == "string" and ("%q"):format(value) or tostring(value) end
  local entries = tables.map(tables.keys(value), function(key)
    return (type(key) == "string" and ("[%q] = "):format(key) or "") .. literal(value[key])
  end)
  return "{ " .. table.concat(entries, ", ") .. " }"
end

local function as_json(shown)
  local described = {}
  for _, kind in ipairs(shown) do
    local fields = {}
    for key, field in pairs(kind.all_fields) do
      local examples = field.examples or field.choices
      fields[key] = {
        type = type_of(field), required = not field[1]:find "%?$", help = field.help, default = field.default,
        names = field.names, examples = field[1]:find "^function" and examples or tables.map(examples, literal),
      }
    end
    described[kind.verb] = { form = kind.form, help = kind.help, of_trials = kind.of_trials or false, fields = fields }
  end
  return formats.to_json(described)
end

---@param request Request
function reference.command(request)
  local verb, all = request.words[1], tables.map(tables.keys(kinds.all), function(verb) return kinds.all[verb] end)
  if verb and not kinds.all[verb] then
    check.bad_input("there is no table or figure '%s'%s", verb, check.suggest(verb, tables.keys(kinds.all)))
  end
  local shown = verb and { kinds.all[verb] } or tables.join(
    tables.filter(all, function(kind) return kind.form == "table" end),
    tables.filter(all, function(kind) return kind.form == "figure" end))
  if request.options.json then return print(as_json(shown)) end
  io.write(pages(shown, request.options.markdown and in_markdown or in_plain, not verb))
end

return reference
