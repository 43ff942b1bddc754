-- The `net` that a rule's functions get: the network's own operations, on symbolic tensors. docs/rules.md lists them.
local add_arrays = require "rule.arrays"
local check = require "check"
local derivatives = require "rule.derivatives"
local functions = require "rule.functions"
local loop = require "rule.loop"
local nodes = require "rule.nodes"
local predictions = require "rule.predictions"
local tables = require "tables"
local tensors = require "rule.tensors"

---@class Outline what the engine says of the network
---@field shapes string[] by layer
---@field sizes integer[] by layer
---@field activations string[] by layer
---@field links { skips: boolean, remembers: boolean }[] `remembers`: its adjoint reads what its latest pass left
---@field slopes table<string, "value"|"tensor"|"none"> by activation: where f' shows
---@field arrays table<string, true> the names of the network's own
---@field hidden string
---@field goes_up boolean
---@field goes_down boolean
---@field latent boolean

---@alias Purpose "step"|"infer"|"readout"|"generate"|"backprop" only inference is watched

---@class Recorder one run of a rule's function
---@field outline Outline
---@field shapes integer[] by layer
---@field arrays OwnArray[] also by name; a rule's functions share them
---@field learning Learning
---@field watched number how often net.watch is called
---@field asked table<string, true> which of `label`, `labelled` and `known` the rule has read

local HIDDEN = {
  readout = { label = "a readout cannot see the label", labelled = "a readout cannot see the label" },
  generate = { image = "generate draws an image, and is given none; net.zeros(1) has its shape" },
}

local MASKS = { labelled = true, known = true }

local function add_inputs(net, recorder, purpose)
  local shapes, L = recorder.shapes, net.L
  local function given(verb, l)
    return tensors.new { value = nodes.find({ verb = verb, shape = shapes[l], inputs = {} }, ""), shape = shapes[l] }
  end
  local image, label = given("image", 1), given("label", L)
  local inputs = {
    image = image, label = label,
    labelled = tensors.new { value = nodes.total(label.value, net.size[L]), shape = nodes.ONE_NUMBER },
    known = purpose == "readout" and given("known", 1) or tensors.new { value = 1, shape = shapes[1] },
  }
  setmetatable(net, { __index = function(_, name)
    local hidden = (HIDDEN[purpose] or {})[name]
    if hidden then check.reject(hidden) end
    if not inputs[name] then
      check.reject("net has no '%s'%s", name, check.suggest(name, tables.keys(tables.merge(net, inputs))))
    end
    if recorder.outline.latent and purpose ~= "generate" and name:find "^label" then
      check.reject("net.%s needs a last layer of classes, and this rule says latent = true", name)
    end
    recorder.asked[name] = true
    if not MASKS[name] then return inputs[name] end
    return functions.note_test(inputs[name], { what = "net." .. name, written = "net." .. name }, name)
  end })

  function net.class(k)
    if type(k) ~= "number" or not math.tointeger(k) or k < 0 or k >= net.size[L] then
      check.reject("net.class takes a class from 0 to %d, not %s", net.size[L] - 1, k)
    end
    if recorder.outline.shapes[L]:find "x" then check.reject "net.class needs a dense last layer" end
    local node = { verb = "class", shape = shapes[L], inputs = { nodes.at(1, nodes.ONE_NUMBER) }, number = k }
    return tensors.new { value = nodes.find(node, ("%d"):format(k)), shape = shapes[L] }
  end

  function net.zeros(l)
    if l ~= nil then return tensors.new { value = 0, shape = shapes[recorder.layer_number(l, "zeros")] } end
    return tables.map(shapes, function() return 0 end)
  end
end

local function add_predictions(net, recorder)
  local outline, shapes = recorder.outline, recorder.shapes

  local function link_number(l, verb)
    if type(l) == "number" and outline.links[l] then return math.tointeger(l) end
    check.reject("net.%s takes a link from 1 to %d first, not %s", verb, net.L - 1, l)
  end

  function net.up(l, below, activation)
    l = link_number(l, "up")
    if not outline.goes_up then check.reject "net.up needs a way up, and this rule says down_only = true" end
    return predictions.link("up", l, below, shapes[l], shapes[l + 1], activation or outline.activations[l + 1])
  end

  function net.down(l, above, activation)
    l = link_number(l, "down")
    if not outline.goes_down then
      check.reject 'net.down needs "feedback" among the rule\'s settings, as transpose, reshape or untied'
    end
    return predictions.link("down", l, above, shapes[l + 1], shapes[l], activation or outline.activations[l])
  end

  function net.f(x, activation)
    if not tensors.is(tensors.check(x, "net.f's argument")) then check.reject "net.f takes a tensor" end
    return predictions.f(x, activation or outline.hidden)
  end

  local function error_of(p, error, verb)
    if not (tensors.is(p) and p.prediction) then
      check.reject("net.%s takes a prediction first: just what net.up, net.down, net.f or a matrix gave; for anything "
        .. "else, write an energy for %s", verb, verb == "back" and "grad" or "net.descend")
    end
    return tensors.fitted(error, tensors.check(p, "the prediction").shape, "the error")
  end

  function net.back(p, error)
    local value = error_of(p, error, "back")
    return tensors.new {
      value = p.prediction.back(value), shape = p.prediction.input_shape, inputs = { p, error }, derived = "net.back",
    }
  end

  function net.learn(p, error, every)
    local value = error_of(p, error, "learn")
    check.field("net.learn", "every", every, "count?")
    if not p.prediction.learn then check.reject "net.f has no weights to learn" end
    recorder.may_learn "learn"
    p.prediction.learn(value, every and math.tointeger(every))
  end
end

---@param outline Outline
---@param purpose Purpose
---@param arrays OwnArray[]
---@return table net
---@return Recorder
return function(outline, purpose, arrays)
  local L, first_of, shapes = #outline.shapes, {}, {}
  for l, shape in ipairs(outline.shapes) do
    first_of[shape] = first_of[shape] or l
    shapes[l] = first_of[shape]
  end
  local learning = predictions.begin(outline, purpose == "step" or purpose == "backprop")
  local recorder = { outline = outline, shapes = shapes, arrays = arrays, learning = learning, watched = 0, asked = {} }
  local net = {
    L = L, size = tables.merge(outline.sizes), activation = tables.merge(outline.activations),
    skips = tables.map(outline.links, function(link) return link.skips end),
  }

  function recorder.layer_number(l, verb)
    if type(l) == "number" and shapes[l] then return math.tointeger(l) end
    check.reject("net.%s takes a layer from 1 to %d, not %s", verb, L, l)
  end

  function recorder.may_learn(verb)
    if nodes.block().depth > 0 then
      check.reject("a pass of net.loop cannot call net.%s; do so after the loop, or use Lua's own `for`", verb)
    end
    return purpose == "step"
  end

  add_predictions(net, recorder)
  add_arrays(net, recorder)

  function net.descend(energy, spare)
    if type(spare) == "number" then check.reject "net.descend takes an energy alone; multiply that, or set lr_w" end
    recorder.may_learn "descend"
    derivatives.descend(energy)
  end

  function net.loop(limit, values, pass) return loop(recorder, limit, values, pass) end

  function net.update()
    if not recorder.may_learn "update" then return end
    learning.updates, learning.since_update = learning.updates + 1, {}
    nodes.append { verb = "update", inputs = {} }
  end

  function net.watch(up, down)
    if type(up) ~= "table" or tensors.is(up) then check.reject "net.watch takes lists of errors by layer" end
    for l = 1, purpose == "infer" and L or 0 do
      local inputs = { tensors.at(up[l] or 0, shapes[l], "layer " .. l .. "'s error") }
      inputs[2] = down and l < L and tensors.at(down[l] or 0, shapes[l], "layer " .. l .. "'s error") or nil
      nodes.append { verb = "watch", inputs = inputs, link = l }
    end
    recorder.watched = recorder.watched + 1
  end

  add_inputs(net, recorder, purpose)
  return net, recorder
end
