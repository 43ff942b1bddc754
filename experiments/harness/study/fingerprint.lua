-- What a script's function is: its lines, and every value that it can reach. Moving it changes nothing.
local check = require "check"
local digest = require("native.files").digest
local sandbox = require "sandbox"
local tables = require "tables"

local fingerprint = {}

---What stands for each run that the script has opened.
---@type table<userdata, fun(): string>
fingerprint.runs = setmetatable({}, { __mode = "k" })

-- An array never changes, so it is read once.
local array_digests = setmetatable({}, { __mode = "k" })

-- In sorted order, because a function may have two names, as math.atan has, and every process must pick the same.
local standard_names = {}
for _, library in ipairs { math, string, table } do
  for name, value in tables.sorted(library) do standard_names[value] = name end
end

local STANDARD_FILES = { [io.stdin] = true, [io.stdout] = true, [io.stderr] = true }

-- Values that were stored before calls to these were checked must not be served.
local UNCHECKED_ONCE = { "%f[%w_]io%.[ilopr]", "%f[%w_]os%.[dgt]", "%f[%w_]math%.random", "%f[%w_]open%s*[(\"']" }

local function lines_of(text, first, last)
  local lines, number = {}, 0
  for line in (text:gsub("\r\n?", "\n") .. "\n"):gmatch "([^\n]*)\n" do
    number = number + 1
    if number >= first and number <= last then lines[#lines + 1] = line:match "^%s*(.-)%s*$" end
  end
  return table.concat(lines, "\n")
end

local function code_of(body)
  local place = debug.getinfo(body, "S")
  local text = sandbox.texts[place.source]
  return text and lines_of(text, place.linedefined, place.lastlinedefined)
end

-- Lines cannot tell apart functions that share one, unless they name the function. Compiled code can.
local function which_of_its_line(body, code, name)
  local shares_line = code:find "^[^\n]*%f[%w_]end%f[^%w_][^\n]*%f[%w_]function%f[^%w_]"
  local is_named = type(name) == "string" and name:find "^[%w_]+$"
    and code:find("%f[%w_]" .. name .. "%s*=%s*function")
  if not shares_line or is_named then return nil end
  local HEADER, LINE_NUMBER = 33, "[\0-\127]*[\128-\255]"
  return digest((string.dump(body, true):sub(HEADER + 1):gsub("^" .. LINE_NUMBER:rep(2), "")))
end

---The variables outside a function that it uses. Under `_ENV` are the globals that its code mentions.
---@return { name: string, value: any }[]
local function variables_of(body, code)
  local variables = {}
  for index = 1, debug.getinfo(body, "u").nups do
    local name, value = debug.getupvalue(body, index)
    if name == "_ENV" then
      local globals = {}
      for word in code:gmatch "[%a_][%w_]*" do globals[word] = rawget(value, word) end
      value = globals
    end
    variables[index] = { name = name, value = value }
  end
  return variables
end

local describe

local function describe_function(body, seen, name)
  local code = code_of(body)
  if not code then return "built in " .. (standard_names[body] or "") end
  local words = { code, debug.getinfo(body, "u").nparams }
  words[#words + 1] = which_of_its_line(body, code, name)
  words[#words + 1] = tables.find(UNCHECKED_ONCE, function(call) return code:find(call) end) and "checked"
  for _, variable in ipairs(variables_of(body, code)) do
    words[#words + 1] = variable.name .. "=" .. describe(variable.value, seen, variable.name)
  end
  return table.concat(words, "\n")
end

local function describe_userdata(value)
  if fingerprint.runs[value] then return "run " .. fingerprint.runs[value]() end
  if not STANDARD_FILES[value] and io.type(value) == "file" and not select(2, value:read(0)) then
    check.bad_input "it uses a file that is open for reading; read the file outside the function"
  end
  local digest_array = (debug.getmetatable(value) or {}).__digest
  if not digest_array then return "userdata" end
  array_digests[value] = array_digests[value] or tostring(value) .. digest_array(value)
  return array_digests[value]
end

function describe(value, seen, name)
  local kind = type(value)
  if kind == "userdata" then return describe_userdata(value) end
  if kind ~= "table" and kind ~= "function" then return ("%q"):format(value) end
  if seen[value] then return "again" end
  seen[value] = true
  if kind == "function" then return describe_function(value, seen, name) end
  local words = tables.map(tables.keys(value), function(key)
    return describe(key, seen) .. "=" .. describe(rawget(value, key), seen, key)
  end)
  local class = debug.getmetatable(value)
  return "{" .. table.concat(words, ",") .. "}" .. (class and describe(class, seen) or "")
end

---@param body function
---@param name string? that the script gave it
---@return string # all its code and values, as text
function fingerprint.text(body, name)
  return describe(body, {}, name)
end

---@param body function
---@param name string
---@return string
function fingerprint.digest(body, name)
  return digest(('{1=%q,2=%s}'):format(name, fingerprint.text(body, name)))
end

---@param body function
---@return table<string, string> # the state of each variable outside it that it can reach
function fingerprint.state(body)
  local state, code = {}, code_of(body)
  for _, variable in ipairs(code and variables_of(body, code) or {}) do
    local named = variable.name == "_ENV" and variable.value or { [variable.name] = variable.value }
    for name, value in pairs(named) do state[name] = describe(value, {}, name) end
  end
  return state
end

return fingerprint
