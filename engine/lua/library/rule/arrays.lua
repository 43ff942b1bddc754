-- A rule's own arrays: parameters, matrices and states. The engine stores them beside the network's weights.
local check = require "check"
local nodes = require "rule.nodes"
local predictions = require "rule.predictions"
local tensors = require "rule.tensors"

local LONGEST_NAME = 40

---@class OwnArray
---@field name string
---@field kind "parameter"|"matrix"|"state"
---@field layer integer
---@field from integer the layer that a matrix reads, or 0
---@field start number
---@field index integer

---Gives `net` the functions that make them.
---@param net table
---@param recorder Recorder
return function(net, recorder)
  local arrays, shapes, outline, kept = recorder.arrays, recorder.shapes, recorder.outline, {}

  local function flat(l) return outline.shapes[l]:find "x" and -shapes[l] or shapes[l] end

  local function declare(kind, name, layer, from, start)
    if type(name) ~= "string" or not name:find "^%a[%w_]*$" or #name > LONGEST_NAME then
      check.reject("net.%s takes a name first, of up to %d letters, digits and _, not %s", kind, LONGEST_NAME, name)
    end
    if outline.arrays[name] then check.reject("'%s' is an array of the network; choose another name", name) end
    if tensors.is(tensors.check(start, "the start of '" .. name .. "'")) then
      check.reject("the start of '%s' must be a number, not a tensor", name)
    end
    local array = arrays[name]
    if not array then
      array = { kind = kind, name = name, layer = layer, from = from, start = start, index = #arrays + 1 }
      arrays[name], arrays[array.index] = array, array
    end
    if array.kind ~= kind or shapes[array.layer] ~= shapes[layer] or shapes[array.from] ~= shapes[from] then
      check.reject("'%s' is already a %s of layer %d; the same name gives the same array, so add the layer to it, as "
        .. 'in "%s" .. l', name, array.kind, array.layer, name)
    end
    return array
  end

  local function units(array, version)
    local node = { verb = "units", shape = flat(array.layer), inputs = {}, array = array.index }
    return nodes.reshape(nodes.find(node, array.index .. " " .. version), shapes[array.layer])
  end

  local function in_a_row(x, l) return x ~= 0 and nodes.reshape(nodes.at(x, shapes[l]), flat(l)) or 0 end

  function net.parameter(name, l, start)
    l = recorder.layer_number(l, "parameter")
    local array = declare("parameter", name, l, 0, start or 0)
    local function learn(error)
      local gradient = { verb = "learn_array", weights = name, array = array.index }
      predictions.add_gradient(gradient, in_a_row(error, l), flat(l))
    end
    return tensors.new { value = units(array, recorder.learning.updates), shape = shapes[l], learn = learn }
  end

  function net.matrix(name, from, to)
    from, to = recorder.layer_number(from, "matrix"), recorder.layer_number(to, "matrix")
    local array = declare("matrix", name, to, from, 0)
    return function(x) return predictions.matrix(array, x, shapes[from], shapes[to], flat(to)) end
  end

  function net.state(name, l, start)
    l = recorder.layer_number(l, "state")
    local array = declare("state", name, l, 0, start or 0)
    return tensors.new { value = units(array, 0), shape = shapes[l], state = array }
  end

  function net.keep(state, x)
    local array = tensors.is(state) and state.state
    if not array then check.reject "net.keep takes a state first: just what net.state gave" end
    local l = array.layer
    local value = nodes.at(in_a_row(tensors.fitted(x, shapes[l], "what net.keep keeps"), l), flat(l))
    if not recorder.may_learn "keep" then return end
    if kept[array] then kept[array].replaced = true end
    kept[array] = nodes.append { verb = "keep", inputs = { value }, array = array.index }
  end
end
