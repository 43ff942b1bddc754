-- A learning rule in a Lua file. It runs here, over symbolic tensors, and the engine replays what it did.
local check = require "check"
local compile = require "rule.compile"
local new_net = require "rule.net"
local sandbox = require "sandbox"
local tables = require "tables"
local tensors = require "rule.tensors"

local rule = {}

---@class RuleFile
---@field path string
---@field source string

local FIELDS = {
  summary = "string?", settings = "table?", step = "function", forward = "function?", readout = "function?",
}
local SETTING_FIELDS = {
  help = "string?", low = "number?", high = "number?", choices = "list?", whole = "boolean?", by_layer = "boolean?",
}

local function outside()
  check.reject "a rule cannot use other files or the clock, because its own text is what identifies its runs"
end

---@param file RuleFile
---@return table declaration
local function load_rule(file)
  local declared
  local closed = setmetatable({}, { __index = outside })
  local vocabulary = tables.merge(tensors.functions, { include = outside, io = closed, os = closed })
  function vocabulary.rule(fields)
    declared = check.fields("rule", fields, FIELDS)
    return declared
  end
  local returned = sandbox.run(file.source, file.path, vocabulary)
  if not declared or returned ~= declared then
    check.bad_input("%s must end with `return rule { step = function(net, s) ... end }`", file.path)
  end
  check.script = file.path
  return declared
end

local function describe_setting(file, key, given)
  local name = type(key) == "string" and key or given
  if type(name) ~= "string" or not name:find "^%a[%w_]*$" then
    check.reject("%s cannot name a setting; write name = default", tables.show(name))
  end
  local line = sandbox.line_of(file.source:gsub("[\"']" .. name .. "[\"']", name .. " = "), name, given)
  check.script = file.path .. (line and ":" .. line or "")
  local setting = name ~= key and {} or type(given) == "table" and tables.merge(given) or { given }
  local standard = table.remove(setting, 1)
  check.fields("the setting " .. name, setting, SETTING_FIELDS)
  if name == key then check.field("the setting " .. name, "its default", standard, "number|boolean|string") end
  setting.choices = setting.choices and table.concat(tables.map(setting.choices, tostring), " ")
  setting.name, setting.place, setting.kind = name, check.script, type(standard)
  setting.standard = standard ~= nil and tostring(standard) or nil
  return setting
end

---@param file { path: string, source: string? }
---@return { source: string, summary: string, settings: table[]?, reads_out: boolean, own_forward: boolean }
function rule.describe(file)
  file.source = file.source or sandbox.read(file.path):gsub("\r\n", "\n")
  local declared, settings = load_rule(file), {}
  for key, given in tables.sorted(declared.settings or {}) do
    settings[#settings + 1] = describe_setting(file, key, given)
  end
  return {
    source = file.source, summary = declared.summary or "a rule in Lua", settings = settings[1] and settings,
    reads_out = (declared.forward or declared.readout) ~= nil, own_forward = declared.forward ~= nil,
  }
end

-- A number is its own value at every link, so s.lr_y[l] works whether or not it was given as a list.
local function settings_view(values, links)
  debug.setmetatable(0, { __index = function(number, l)
    return type(l) == "number" and number or check.reject("a number has no field '%s'", l)
  end })
  local view = {}
  for name, value in pairs(values) do
    local function as_number() tensors.check(value, name) end
    local function at(_, l) check.reject("%s has values for links 1 to %d, and none for %s", name, links, l) end
    view[name] = type(value) ~= "table" and value or type(value) == "table" and setmetatable(value, {
      setting = name, __index = at, __add = as_number, __sub = as_number, __mul = as_number, __div = as_number,
      __unm = as_number, __pow = as_number, __lt = as_number, __le = as_number,
    })
  end
  return setmetatable(view, { __index = function(_, name)
    check.reject("the rule declares no setting '%s'%s", name, check.suggest(name, tables.keys(values)))
  end })
end

local function run(declared, request, purpose)
  local s, nodes = settings_view(request.settings, #request.outline.links), tensors.begin(request.outline.shapes)
  local net, seen = new_net(request.outline, purpose)
  function net.forward()
    if declared.forward then return declared.forward(net, s) end
    local y = { net.image }
    for l = 1, net.L - 1 do y[l + 1] = net.up(l, y[l]) end
    return y
  end
  setmetatable(net, { __index = function(_, name)
    if name == "label" then check.reject "a readout cannot see the label" end
    check.reject("net has no '%s'%s", name, check.suggest(name, tables.keys(net)))
  end })
  if purpose == "readout" then
    seen.give((declared.readout or net.forward)(net, s), "readout", { guess = true, show = true })
  elseif purpose == "infer" then
    seen.give(declared.step(net, s) or net.forward(), "step", { show = true })
  else
    seen.give(net.forward(), "forward", { guess = true })
    local y = declared.step(net, s)
    -- Such a step leaves no gradient, so the engine watches its activities for an explosion.
    if y and seen.updates > 0 then seen.give(y, "step", { show = true }) end
  end
  return nodes, seen
end

---The instructions of a step, of its inference alone, and of the readout.
---@param request { path: string, source: string, settings: Settings, outline: Outline }
---@return table
function rule.record(request)
  local declared = load_rule(request)
  local recording = { layers = { 1, #request.outline.shapes } }
  for _, purpose in ipairs { "step", "infer", (declared.forward or declared.readout) and "readout" } do
    local nodes, seen = table.unpack(check.within(nil, function() return { run(declared, request, purpose) } end))
    if seen.learns_after_updating() then
      check.reject "a step that calls net.update must call it after its last net.learn"
    end
    if seen.updates > 0 and request.settings.probes:find "angle" then
      check.reject "the angle probe cannot try a step that calls net.update"
    end
    local watched = purpose == "infer" and request.settings.probes:find "energy"
    if watched and seen.watched ~= request.settings.iterations + 1 then
      check.reject "the energy probe needs net.watch(errors) before the first iteration and after each"
    end
    recording[purpose] = compile(nodes, recording.layers)
  end
  return recording
end

return rule
