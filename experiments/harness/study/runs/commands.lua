-- `dbpc runs`, and the commands beneath it.
local check = require "check"
local tables = require "tables"

local runs = {}

local actions = {
  list = { usage = "[--only PATTERN]", words = 0, options = { only = true } },
  diff = { usage = "RUN RUN", words = 2, options = {} },
  export = {
    usage = "STUDY.lua [key=value ...] --out DIR [--weights]", words = 1, options = { out = true, weights = true },
    takes_settings = true,
  },
  prune = { usage = "[--delete]", words = 0, options = { delete = true } },
}

---@param request Request
function runs.command(request)
  local name = table.remove(request.words, 1) or "list"
  local action = actions[name] or check.bad_input("dbpc runs has list, diff, export and prune, but no '%s'%s", name,
    check.suggest(name, tables.keys(actions)))
  local fits = #request.words == action.words and (action.takes_settings or not next(request.settings))
  for option in pairs(request.options) do fits = fits and (option == "results" or action.options[option]) end
  if not fits then check.bad_input("usage: dbpc runs %s %s [--results DIR]", name, action.usage) end
  request.options.results = request.options.results or "results"
  require("study.runs." .. name)(request)
end

return runs
