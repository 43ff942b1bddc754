-- Runs a user's Lua file so that a slip is an error and every process gets the same result.
local check = require "check"
local files = require "native.files"
local unicode_hints = require "unicode_hints"
local tables = require "tables"

local sandbox = {}

---@type table<string, true>
sandbox.files_read = {}

---What scripts have read with `io`, by paths from the current folder.
---@type table<string, true>
sandbox.files_opened = {}

---What has been run, by the name that `debug.getinfo` gives its functions' source.
---@type table<string, string>
sandbox.texts = {}

local LARGEST_SCRIPT = 16 << 20
local DEEPEST_INCLUDE = 20

-- Why the outside world may not be read now, if it may not.
local seal = nil

---Calls `action`, which may not read files, the environment or the date.
---@param reason string
---@param action function
---@return any
function sandbox.sealed(reason, action, ...)
  local _ <close> = setmetatable({}, { __close = function() seal = nil end })
  seal = reason
  return action(...)
end

---@return boolean
function sandbox.is_sealed() return seal ~= nil end

---@param what string that a script is about to read
function sandbox.check_reading(what)
  if seal then check.reject("it reads %s, and %s. Read that outside the function, into a variable", what, seal) end
end

local function reading(what, read)
  return function(...)
    sandbox.check_reading(what)
    return read(...)
  end
end

local function noting(open)
  return function(path, ...)
    local writes = open == io.open and tostring((...)):find "^[wa]"
    if not writes then sandbox.check_reading(path or "its input") end
    if type(path) == "string" and path:find "^[^/]" and not writes and files.exists(path) then
      sandbox.files_opened[path] = not files.is_folder(path) or nil
    end
    return open(path, ...)
  end
end

-- Without os.setlocale, which would change how the engine reads and writes numbers.
local standard = {
  assert = assert, error = error, getmetatable = getmetatable, ipairs = ipairs, next = next, pcall = pcall,
  print = print, select = select, setmetatable = setmetatable, tonumber = tonumber, tostring = tostring,
  type = type, math = math, string = string, table = table, utf8 = utf8, pairs = tables.sorted,
  io = tables.merge(io, {
    open = noting(io.open), lines = noting(io.lines), input = noting(io.input),
    read = reading("its input", io.read), popen = reading("another program", io.popen),
  }),
  os = {
    clock = os.clock, date = reading("the date", os.date), time = reading("the date", os.time),
    getenv = reading("the environment", os.getenv),
  },
}

local function undefined(environment, name)
  local hint = check.suggest(name, tables.append({ "true", "false" }, tables.keys(environment)), ".")
  check.reject("'%s' is not defined%s If it is text, put it in quotes.", name, hint)
end

---Where a path that `script` mentions is, seen from the current folder.
---@param script string
---@param path string
---@return string
function sandbox.beside(script, path)
  if path:sub(1, 1) == "/" then return path end
  return (script:match "^.*/" or "") .. path
end

---@param path string
---@return string
function sandbox.read(path)
  sandbox.check_reading(path)
  local text = files.read(path, LARGEST_SCRIPT)
  sandbox.files_read[path] = true
  if text:find "^\xFF\xFE" or text:find "^\xFE\xFF" then
    check.bad_input("%s is saved as UTF-16; save it as UTF-8", path)
  end
  return (text:gsub("^\xEF\xBB\xBF", ""):gsub("^#![^\n]*", ""))
end

-- A rule's path starts at the file that names it, so an included file's gains the way to that file.
local function lead_to_rules(value, included, is_rule, seen)
  if is_rule and type(value) == "string" and value:find "%.lua$" then return sandbox.beside(included, value) end
  if type(value) == "table" and not seen[value] then
    seen[value] = true
    for key, item in next, value do
      value[key] = lead_to_rules(item, included, key == "rule" or is_rule and math.type(key), seen)
    end
  end
  return value
end

local depth = 0

---@param text string
---@param path string
---@param vocabulary table<string, any> the names that the script gets besides Lua's own
---@return any # what the script returns
function sandbox.run(text, path, vocabulary)
  local environment = tables.merge(standard, vocabulary)
  environment.include = vocabulary.include or function(other)
    if type(other) ~= "string" then check.reject "include takes a file's name" end
    local whole = sandbox.beside(path, other)
    return lead_to_rules(sandbox.run(sandbox.read(whole), whole, vocabulary), other, false, {})
  end
  local chunk, message = load(text, "@" .. path, "t", setmetatable(environment, { __index = undefined }))
  if not chunk then check.bad_input("%s", unicode_hints.explain(text, message)) end
  sandbox.texts["@" .. path] = text
  if depth == DEEPEST_INCLUDE then check.bad_input("%s includes itself", path) end
  if depth == 0 then math.randomseed(1) end
  depth = depth + 1
  local outer = check.script
  check.script = path
  local _ <close> = setmetatable({}, { __close = function() depth, check.script = depth - 1, outer end })
  return check.within(nil, chunk)
end

---The line of a script that sets `key`: the one that also shows `value`, or else the last.
---@param text string
---@param key string
---@param value any
---@return integer?
function sandbox.line_of(text, key, value)
  local assignment = "%f[%w_]" .. key:gsub("%p", "%%%0") .. "[\"'%]%s]*=[^=]"
  local number, last, exact = 0, nil, nil
  for line in (text .. "\n"):gmatch "[^\n]*\n" do
    number = number + 1
    local code = line:gsub("%-%-.*", "")
    if code:find(assignment) then
      last = number
      if code:find(tables.show(value), 1, true) then exact = number end
    end
  end
  return exact or last
end

return sandbox
