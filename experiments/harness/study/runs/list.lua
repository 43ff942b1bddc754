-- `dbpc runs`: every stored run, with the studies that use it.
local catalogue = require "study.runs.catalogue"
local listing = require "study.runs.listing"
local opening = require "study.opening"
local tables = require "tables"
local text = require "text"

local MOST_STUDIES = 2

---@param request Request
return function(request)
  local results, matches = request.options.results, opening.matcher(request.options.only)
  local names, studies, arms, chosen = catalogue.names(results), {}, {}, {}
  for _, use in ipairs(catalogue.uses(results, true)) do
    for name, arm in pairs(use.arms) do
      studies[name], arms[name] = studies[name] or {}, arms[name] or arm
      studies[name][use.study] = true
      chosen[name] = chosen[name] or matches(use.study) or matches(arm)
    end
  end
  local rows = tables.map(names, function(name)
    if request.options.only and not chosen[name] then return nil end
    return tables.update(listing.row(catalogue.run(results, name)), {
      arm = arms[name], study = studies[name] and text.some(tables.keys(studies[name]), MOST_STUDIES) or "(none)",
    })
  end)
  listing.print(("%s in %s"):format(text.count(#rows, "run"), results), rows)
end
