-- A rule's file: its declaration, its settings, and the text that identifies its runs.
local check = require "check"
local functions = require "rule.functions"
local sandbox = require "sandbox"
local tables = require "tables"
local tensors = require "rule.tensors"
local tokens = require "rule.tokens"

local declaration = {}

---@class Declaration
---@field step function
---@field forward function?
---@field readout function?
---@field generate function?
---@field settings table?
---@field summary string?
---@field latent boolean? the last layer is a code, and not classes
---@field down_only boolean?
---@field image string? f of the prediction of the image
---@field feedback string? in place of the setting, for a rule that leaves no choice
---@field feedback_bias boolean?
---@field reconstructs "top"?

local FIELDS = {
  summary = "string?", settings = "table?", step = "function", forward = "function?", readout = "function?",
  generate = "function?", latent = "boolean?", down_only = "boolean?", image = "string?", feedback_bias = "boolean?",
  feedback = "string?", reconstructs = "string?",
}
local SETTING_FIELDS = {
  help = "string?", low = "number?", high = "number?", choices = "list?", whole = "boolean?", by_layer = "boolean?",
  label = "string?", symbol = "string?", examples = "list?", at_test_time = "boolean?",
}

-- The engine's settings that a rule may both set and read, since they say what it is working on.
local DESCRIPTIVE = {
  layers = true, activation = true, output = true, bias = true, init = true, init_std = true, init_gain = true,
  optimizer = true, lr_w = true, batch = true, epochs = true, input_mean = true, input_std = true, probes = true,
  readout = true,
}

local function outside()
  check.reject "a rule cannot use other files or the clock, because its own text is what identifies its runs"
end

---Lua's `math`, whose random numbers serve only while the file is loaded.
local function math_until(is_loaded)
  return tables.merge(math, { random = function(...)
    if not is_loaded() then return math.random(...) end
    check.reject "math.random would be drawn once, while the rule is recorded; rand(x) and randn(x) are always fresh"
  end })
end

---@param file { path: string, source: string }
---@return Declaration
local function load_rule(file)
  local declared, loaded
  local closed = setmetatable({}, { __index = outside })
  local vocabulary = tables.merge(functions.names, {
    include = outside, io = closed, os = closed, math = math_until(function() return loaded end),
  })
  function vocabulary.rule(fields)
    declared = check.fields("rule", fields, FIELDS)
    if declared.down_only and not (declared.readout or declared.forward) then
      check.reject "a rule that goes down only needs a readout, which infers each layer from a test image"
    end
    if declared.feedback and declared.feedback ~= "transpose" and declared.feedback ~= "untied" then
      check.reject 'the field feedback can be "transpose" or "untied"; the other kinds belong among the settings'
    end
    if (declared.reconstructs or "top") ~= "top" then check.reject 'reconstructs can only be "top"' end
    return declared
  end
  local returned = sandbox.run(file.source, file.path, vocabulary)
  if not declared or returned ~= declared then
    check.bad_input("%s must end with `return rule { step = function(net, s) ... end }`", file.path)
  end
  loaded, check.script = true, file.path
  return declared
end

local function as_words(list, separator) return list and table.concat(tables.map(list, tables.show), separator) end

local function describe_setting(file, key, given)
  local name = type(key) == "string" and key or given
  if type(name) ~= "string" or not name:find "^%a[%w_]*$" then
    check.reject("%s cannot name a setting; write name = default", tables.show(name))
  end
  local line = sandbox.line_of(file.source:gsub("[\"']" .. name .. "[\"']", name .. " = "), name, given)
  check.script = file.path .. (line and ":" .. line or "")
  local setting = {}
  if name == key then setting = type(given) == "table" and tables.merge(given) or { given } end
  local default = table.remove(setting, 1)
  check.fields("the setting " .. name, setting, SETTING_FIELDS)
  if name == key then check.field("the setting " .. name, "its default", default, "number|boolean|string") end
  setting.choices, setting.examples = as_words(setting.choices, " "), as_words(setting.examples, "; ")
  setting.name, setting.place, setting.kind = name, check.script, type(default)
  setting.default = default ~= nil and tostring(default) or nil
  return setting
end

---@param file { path: string, source: string? }
---@return table description for engine/lua/rules.c
function declaration.describe(file)
  file.source = file.source or sandbox.read(file.path):gsub("\r\n", "\n")
  local declared, settings = load_rule(file), {}
  for key, given in tables.sorted(declared.settings or {}) do
    local has_default_too = type(key) ~= "string" and declared.settings[given] ~= nil
    if not has_default_too then settings[#settings + 1] = describe_setting(file, key, given) end
  end
  return {
    source = file.source, essence = table.concat(tokens(file.source), " "),
    summary = declared.summary or "a rule in Lua", settings = settings[1] and settings,
    reads_out = (declared.forward or declared.readout) ~= nil, generates = declared.generate ~= nil,
    feedback = declared.feedback, latent = declared.latent or false, down_only = declared.down_only or false,
    image = declared.image, feedback_bias = declared.feedback_bias ~= false, from_top = declared.reconstructs ~= nil,
  }
end

---A list by link, which says so when it is taken for a number.
local function by_link(name, values, links)
  local function as_number() tensors.check(values, name) end
  local function at(_, l) check.reject("%s has values for links 1 to %d, and none for %s", name, links, l) end
  return setmetatable(values, {
    setting = name, __index = at, __add = as_number, __sub = as_number, __mul = as_number, __div = as_number,
    __unm = as_number, __pow = as_number, __lt = as_number, __le = as_number,
  })
end

---A rule that gives one of the engine's settings a default, and reads it too, has most likely meant one of its own.
local function is_namesake(declared, name, common)
  if not common[name] or DESCRIPTIVE[name] or declared.settings[name] == nil then return false end
  for _, bare in ipairs(declared.settings) do
    if bare == name then return false end
  end
  return true
end

---@param request Request
---@return Declaration
---@return table s the settings, as its functions get them
---@return table<string, true> unread the built-in settings that they have not read so far
function declaration.open(request)
  local declared, s, namesakes, built_in, unread = load_rule(request), {}, {}, {}, {}
  -- A number is its own value at every link, so s.lr_y[l] works whether or not it was given as a list.
  debug.setmetatable(0, { __index = function(number, l)
    return type(l) == "number" and number or check.reject("a number has no field '%s'", l)
  end })
  for name, value in pairs(request.settings) do
    if type(value) == "table" then value = by_link(name, value, #request.outline.links) end
    if declared.settings and is_namesake(declared, name, request.common) then
      namesakes[name], unread[name] = true, true
    elseif request.common[name] then
      built_in[name], unread[name] = value, true
    else
      s[name] = value
    end
  end
  return declared, setmetatable(s, { __index = function(_, name)
    if built_in[name] ~= nil then
      unread[name] = nil
      return built_in[name]
    elseif namesakes[name] then
      check.reject("'%s' is a built-in setting, on which dbpc itself acts; give your own another name. To read the "
        .. 'built-in one, also list it as "%s"', name, name)
    end
    check.reject("the rule declares no setting '%s'%s", name, check.suggest(name, tables.keys(request.settings)))
  end }), unread
end

return declaration
