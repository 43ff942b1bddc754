-- The colours that a report chooses in place of those of plots/style.gp.
local check = require "check"
local tables = require "tables"
local text = require "text"

local colours = {}

-- Okabe and Ito's shades, which the colour-blind can tell apart, where they have one of that name.
colours.NAMED = {
  black = "#000000", blue = "#0072B2", green = "#009E73", grey = "#888888", orange = "#E69F00", pink = "#CC79A7",
  purple = "#882255", red = "#D55E00", sky = "#56B4E9", white = "#FFFFFF", yellow = "#F0E442",
}

---@param colour any
---@return string? # as #RRGGBB
function colours.code(colour)
  return type(colour) == "string" and colour:match "^#%x%x%x%x%x%x$" or colours.NAMED[colour]
end

---@param given table an item's `colours`
function colours.check(given)
  for _, colour in tables.sorted(given) do
    if not colours.code(colour) then
      check.reject("'%s' is no colour; write \"#RRGGBB\", or one of: %s", tables.show(colour),
        table.concat(tables.keys(colours.NAMED), ", "))
    end
  end
end

local function folded(name)
  return (text.plain(name):gsub("\u{A0}", " "):gsub(" = ", "="):lower())
end

---The key of `given` that names a series: by its whole name in the legend, by its arm, or by a part of that name.
---@param given table
---@param series Series
---@return string?
function colours.key_for(given, series)
  local names = { series.name, series[1].arm }
  for part in (series.name .. ", "):gmatch "(.-), " do names[#names + 1] = part end
  for _, name in ipairs(names) do
    local key = tables.find(tables.keys(given), function(key)
      return type(key) == "string" and folded(key) == folded(name)
    end)
    if key then return key end
  end
end

local function lightness(colour)
  local packed = tonumber(colours.code(colour):sub(2), 16)
  return (0.299 * (packed >> 16) + 0.587 * (packed >> 8 & 255) + 0.114 * (packed & 255)) / 255
end

---@class Scale colours that blend from the lowest value to the highest
---@field palette string for gnuplot's `set palette`
---@field is_dark fun(share: number): boolean whether text must be white, so far along the scale

---@type table<string, Scale>
colours.SCALES = {
  viridis = { palette = "@Viridis", is_dark = function(share) return share <= 0.5 end },
  blues = { palette = "@Blues", is_dark = function(share) return share > 0.5 end },
}

---@param list string[] one colour alone is blended from white
---@return Scale
function colours.scale(list)
  local stops = list[2] and list or { "white", list[1] }
  local codes = tables.map(stops, function(colour, at) return ('%d "%s"'):format(at, colours.code(colour)) end)
  local function is_dark(share)
    local place = 1 + share * (#stops - 1)
    local below = math.max(1, math.min(math.floor(place), #stops - 1))
    return lightness(stops[below]) + (place - below) * (lightness(stops[below + 1]) - lightness(stops[below])) < 0.5
  end
  return { palette = ("defined (%s)"):format(table.concat(codes, ", ")), is_dark = is_dark }
end

return colours
