-- A learning rule in a Lua file. It runs here, over symbolic tensors, and the engine replays what it did.
local check = require "check"
local compile = require "rule.compile"
local declaration = require "rule.declaration"
local functions = require "rule.functions"
local new_net = require "rule.net"
local nodes = require "rule.nodes"
local tables = require "tables"
local tensors = require "rule.tensors"
local variables = require "rule.variables"

local rule = { describe = declaration.describe }

---@class Request
---@field path string
---@field source string
---@field settings Settings the rule's, in one epoch
---@field common table<string, true> those of them that the engine acts on
---@field outline Outline

---@class Session what the recordings of a rule's functions share
---@field declared Declaration
---@field request Request
---@field s table
---@field arrays OwnArray[]
---@field shapes integer[] by tensor
---@field tests table<string, Test>

local function activity(recorder, activities, l, what)
  if type(activities) ~= "table" or tensors.is(activities) then
    check.reject("%s must return a list of each layer's activity", what)
  end
  return tensors.at(activities[l], recorder.shapes[l], ("layer %d of %s's result"):format(l, what))
end

---The engine classifies by the last of these activities.
local function guess(recorder, activities, what)
  nodes.append { verb = "guess", inputs = { activity(recorder, activities, #recorder.shapes, what) } }
end

---Makes them the lane's own. All are computed first, so that none is written over another.
local function show(recorder, activities, what)
  local shown = tables.map(recorder.shapes, function(_, l) return activity(recorder, activities, l, what) end)
  for l, node in ipairs(shown) do nodes.append { verb = "show", inputs = { node }, link = l } end
end

---Whether a forward pass is the links' own, though it may apply each f by itself.
local function is_standard(y, outline)
  for l = 1, #outline.links do
    local result, f = tensors.value(y[l + 1]), outline.activations[l + 1]
    if type(result) ~= "table" or result.activation ~= f then return false end
    local product = result.verb == "f" and result.inputs[1].activation == "linear" and result.inputs[1] or result
    if product.verb ~= "up" or product.link ~= l or product.inputs[1] ~= tensors.value(y[l]) then return false end
  end
  return tensors.value(y[1]).verb == "image"
end

---What the engine wants of each of a rule's functions.
---@type table<Purpose, fun(declared: Declaration, net: table, s: table, recorder: Recorder)>
local PURPOSES = {}

function PURPOSES.step(declared, net, s, recorder)
  local has_forward = declared.forward or not declared.down_only
  local forward = has_forward and net.forward()
  if has_forward then guess(recorder, forward, "forward") end
  recorder.own_forward = not has_forward or not is_standard(forward, recorder.outline)
  if not has_forward and not declared.latent then guess(recorder, declared.readout(net, s), "readout") end
  local y = declared.step(net, s)
  if not has_forward and declared.latent then guess(recorder, y, "the step of a rule that goes down only") end
  -- Such a step leaves no gradient, so the engine watches its activities for an explosion.
  if y and recorder.learning.updates > 0 then show(recorder, y, "step") end
end

function PURPOSES.infer(declared, net, s, recorder)
  local y = declared.step(net, s)
  recorder.infers = y ~= nil
  show(recorder, y or (declared.down_only and declared.readout or net.forward)(net, s), "step")
end

function PURPOSES.readout(declared, net, s, recorder)
  local y = (declared.readout or net.forward)(net, s)
  guess(recorder, y, "readout")
  show(recorder, y, "readout")
end

---Backpropagation through a forward pass of the rule's own, for the angle probe.
function PURPOSES.backprop(_, net)
  local output, sum, log = net.forward()[net.L], functions.names.sum, functions.names.log
  local is_softmax = tensors.is(output) and output.softmax
  net.descend(is_softmax and -sum(net.label * log(output)) or net.labelled * sum((net.label - output) ^ 2) / 2)
end

function PURPOSES.generate(declared, net, s, recorder)
  local drawn = declared.generate(net, s)
  if type(drawn) == "table" and not tensors.is(drawn) then drawn = drawn[1] end
  nodes.append { verb = "show", inputs = { tensors.at(drawn, recorder.shapes[1], "generate's image") }, link = 1 }
end

---@param session Session
---@param purpose Purpose
---@return table[] instructions
---@return Node[] steps
---@return Recorder
local function record_once(session, purpose)
  local declared, s, outline = session.declared, session.s, session.request.outline
  local top = tensors.begin(outline)
  functions.begin(session.tests)
  local net, recorder = new_net(outline, purpose, session.arrays)
  function net.forward()
    if declared.forward then return declared.forward(net, s) end
    if declared.down_only then check.reject "a rule that goes down only has no forward pass, unless it gives one" end
    local y = { net.image }
    for l = 1, net.L - 1 do y[l + 1] = net.up(l, y[l]) end
    return y
  end
  check.within(nil, PURPOSES[purpose], declared, net, s, recorder)
  local instructions, steps = compile(top, session.shapes)
  return instructions, steps, recorder
end

local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key in pairs(tables.merge(a, b)) do
    if not same(a[key], b[key]) then return false end
  end
  return true
end

---A function that changes a Lua variable is recorded again, to see that the next batch would be no different.
local function record(session, purpose)
  local start = variables.of(session.declared, session.s)
  local instructions, steps, recorder = record_once(session, purpose)
  local after = variables.of(session.declared, session.s)
  local changed = variables.changed(start, after)
  if changed then
    local again = record_once(session, purpose)
    changed = variables.changed(after, variables.of(session.declared, session.s))
      or not same(instructions, again) and changed
  end
  if changed then
    check.reject("the variable '%s' changes from batch to batch, but the rule is recorded once and then replayed; "
      .. "keep it in a net.state, or give a setting a value for each epoch", changed)
  end
  return instructions, steps, recorder
end

---By the name of what learns: the most gradients that it gets between two updates.
local function count_gradients(steps, taught)
  local most, since_update = {}, {}
  for weights in pairs(taught) do most[weights] = 0 end
  for _, step in ipairs(steps) do
    if step.verb == "update" then since_update = {} end
    if step.weights then
      since_update[step.weights] = (since_update[step.weights] or 0) + 1
      most[step.weights] = math.max(most[step.weights], since_update[step.weights])
    end
  end
  return most
end

---nil if the forward pass detaches, so that some link gets no error, or needs more room for gradients than the step.
local function record_backprop(session, room)
  local instructions, steps, recorder = record_once(session, "backprop")
  local gradients = count_gradients(steps, recorder.learning.taught)
  for l = 1, #recorder.outline.links do
    if (gradients["up " .. l] or 0) == 0 then return nil end
  end
  for weights, count in pairs(gradients) do
    if count > math.max(1, room[weights] or 0) then return nil end
  end
  return instructions
end

local function check_step(recorder)
  local learning = recorder.learning
  if learning.updates > 0 and next(learning.since_update) then
    check.reject "a step that calls net.update must call it after its last net.learn"
  end
end

local function check_watching(recorder, settings)
  if settings.probes:find "energy" and settings.iterations and recorder.watched ~= settings.iterations + 1 then
    check.reject("the energy probe needs net.watch(errors) before the first iteration and after each%s",
      recorder.watched == math.huge and ", and a loop that never stops early" or "")
  end
end

local function check_images_apart(steps, purpose)
  for _, step in ipairs(steps) do
    if step.verb == "mean" then
      check.bad_input("%s: mean cannot serve in %s, where an image's result must not depend on the images beside it; "
        .. "keep the training batches' mean in a net.state", step.place or check.script,
        purpose == "readout" and "a readout or a forward pass" or purpose)
    end
  end
end

local function check_tests(tests)
  for _, test in tables.sorted(tests) do
    if not test.used then
      check.bad_input("%s: nothing uses %s. It is a tensor, which Lua's `if`, `and` and `or` always take for true; "
        .. "write where(%s, x, y)", test.place, test.what, test.written)
    end
  end
end

---The instructions of each of a rule's functions, and what the engine must know of them.
---@param request Request
---@return table
function rule.record(request)
  local declared, s, unread = declaration.open(request)
  local shapes = { 1, #request.outline.shapes }
  local session = { declared = declared, request = request, s = s, arrays = {}, shapes = shapes, tests = {} }
  local recording = { shapes = shapes, unread = unread }
  unread.probes = nil -- what is checked and recorded depends on it
  for _, purpose in ipairs { "step", "infer", "readout", "generate" } do
    local source = declared[purpose == "infer" and "step" or purpose]
    if source or (purpose == "readout" and declared.forward) then
      local instructions, steps, recorder = record(session, purpose)
      recording[purpose] = instructions
      if purpose == "step" then
        check_step(recorder)
        recording.gradients = count_gradients(steps, recorder.learning.taught)
        recording.own_forward = recorder.own_forward
        recording.needs_labels = recorder.asked.label ~= nil and not recorder.asked.labelled
      elseif purpose == "infer" then
        check_watching(recorder, request.settings)
        recording.infers = recorder.infers
      else
        check_images_apart(steps, purpose)
      end
    end
  end
  if recording.own_forward and declared.forward and not declared.latent and request.settings.probes:find "angle" then
    recording.backprop = record_backprop(session, recording.gradients)
  end
  check_tests(session.tests)
  recording.arrays = table.move(session.arrays, 1, #session.arrays, 1, {})
  return recording
end

return rule
