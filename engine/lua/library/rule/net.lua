-- The `net` that a rule's functions get: the network's own operations, on symbolic tensors. docs/rules.md lists them.
local check = require "check"
local tables = require "tables"
local tensors = require "rule.tensors"

---@class Outline what the engine says of the network
---@field shapes string[] by layer
---@field sizes integer[] by layer
---@field activations string[] by layer
---@field links { skips: boolean, remembers: boolean }[] `remembers`: its adjoint reads what its latest pass left
---@field slopes table<string, "value"|"tensor"|"none"> by activation: where f' shows
---@field hidden string
---@field goes_down boolean

---@param outline Outline
---@param purpose "step"|"infer"|"readout" only a step learns, and only inference is watched
---@return table net
---@return table seen what the rule did: `watched`, `updates`
return function(outline, purpose)
  local L, first_of, layer = #outline.shapes, {}, {}
  for l, shape in ipairs(outline.shapes) do
    first_of[shape] = first_of[shape] or l
    layer[l] = first_of[shape]
  end
  local seen, learnt = { watched = 0, updates = 0 }, {}
  local net = {
    L = L, size = tables.merge(outline.sizes), skips = tables.map(outline.links, function(link) return link.skips end),
    image = tensors.add { verb = "image", layer = layer[1], inputs = {} },
    label = purpose ~= "readout" and tensors.add { verb = "label", layer = layer[L], inputs = {} } or nil,
  }

  local function link_number(l, verb)
    if type(l) == "number" and outline.links[l] then return math.tointeger(l) end
    check.reject("net.%s takes a link from 1 to %d first, not %s", verb, L - 1, tensors.is(l) and "a tensor" or l)
  end

  -- A prediction remembers its link, its input and its f, so that `back` and `learn` need only it and its error.
  local function predict(verb, l, input, to, activation)
    if not outline.slopes[activation] then
      check.reject("there is no activation '%s'%s", activation, check.suggest(activation, tables.keys(outline.slopes)))
    end
    if activation == "softmax" and outline.shapes[to]:find "x" then check.reject "softmax needs a dense layer" end
    return tensors.add({ verb = verb, layer = to, inputs = { input }, link = l, activation = activation },
      ("%s %s %d"):format(l, activation, seen.updates))
  end

  function net.up(l, below, activation)
    l = link_number(l, "up")
    below = tensors.at(below, layer[l], "the input of link " .. l)
    return predict("up", l, below, layer[l + 1], activation or outline.activations[l + 1])
  end

  function net.down(l, above, activation)
    l = link_number(l, "down")
    if not outline.goes_down then check.reject 'net.down needs "feedback" among the rule\'s settings' end
    above = tensors.at(above, layer[l + 1], "the input of link " .. l .. "'s way down")
    return predict("down", l, above, layer[l], activation or outline.activations[l])
  end

  function net.f(x, activation)
    if not tensors.is(tensors.check(x, "net.f's argument")) then check.reject "net.f takes a tensor" end
    return predict("f", nil, x, x.layer, activation or outline.hidden)
  end

  local function gated(prediction, error, verb)
    if not (tensors.is(prediction) and prediction.activation and prediction.verb ~= "gate") then
      check.reject("net.%s takes a prediction first: just what net.up, net.down or net.f gave", verb)
    end
    local slope = outline.slopes[tensors.check(prediction, "the prediction").activation]
    if error == 0 then return nil end
    error = tensors.at(error, prediction.layer, "the error")
    if slope == "none" then return error end
    if slope == "tensor" then
      prediction.slope = tensors.add({ verb = "slope", layer = error.layer, inputs = { prediction } }, "")
    end
    local inputs = { error, prediction.slope or prediction }
    return tensors.add({ verb = "gate", layer = error.layer, inputs = inputs, activation = prediction.activation }, "f")
  end

  local function remembered(prediction)
    return prediction.verb == "up" and outline.links[prediction.link].remembers and prediction or nil
  end

  function net.back(prediction, error)
    error = gated(prediction, error, "back")
    if not error or prediction.verb == "f" then return error or 0 end
    local input, pass = prediction.inputs[1], remembered(prediction)
    local node = { verb = "back_" .. prediction.verb, layer = input.layer, link = prediction.link, pass = pass }
    node.inputs = { error, pass and input }
    return tensors.add(node, ("%d %d"):format(prediction.link, seen.updates))
  end

  function net.learn(prediction, error, every)
    error = gated(prediction, error, "learn")
    check.field("net.learn", "every", every, "count?")
    if not prediction.link then check.reject "net.f has no weights to learn" end
    if purpose ~= "step" or not error then return end
    local way = prediction.verb .. prediction.link
    if learnt[way] then
      check.reject("link %d learns twice on its way %s; add the errors first", prediction.link, prediction.verb)
    end
    learnt[way] = true
    tensors.add {
      verb = "learn_" .. prediction.verb, inputs = { error, prediction.inputs[1] }, link = prediction.link,
      pass = remembered(prediction), every = math.tointeger(every or 1), number = every or 1,
    }
  end

  function net.update()
    if purpose ~= "step" then return end
    seen.updates, learnt = seen.updates + 1, {}
    tensors.add { verb = "update", inputs = {} }
  end

  function net.watch(up, down)
    if type(up) ~= "table" or tensors.is(up) then check.reject "net.watch takes lists of errors by layer" end
    for l = 1, purpose == "infer" and L or 0 do
      local inputs = { tensors.at(up[l] or 0, layer[l], "layer " .. l .. "'s error") }
      inputs[2] = down and l < L and tensors.at(down[l] or 0, layer[l], "layer " .. l .. "'s error") or nil
      tensors.add { verb = "watch", inputs = inputs, link = l, number = seen.watched }
    end
    seen.watched = seen.watched + 1
  end

  function net.zeros()
    local zeros = {}
    for l = 1, L do zeros[l] = 0 end
    return zeros
  end

  ---For the engine: `guess` classifies by the last of these activities, and `show` makes them the lane's own.
  function seen.give(activities, what, verbs)
    if type(activities) ~= "table" or tensors.is(activities) then
      check.reject("%s must return a list of each layer's activity", what)
    end
    local function activity(l)
      return tensors.at(activities[l], layer[l], ("layer %d of %s's result"):format(l, what))
    end
    if verbs.guess then tensors.add { verb = "guess", inputs = { activity(L) } } end
    local shown = {}
    for l = 1, verbs.show and L or 0 do shown[l] = activity(l) end
    for l, tensor in ipairs(shown) do tensors.add { verb = "show", inputs = { tensor }, link = l } end
  end

  function seen.learns_after_updating() return seen.updates > 0 and next(learnt) ~= nil end

  return net, seen
end
