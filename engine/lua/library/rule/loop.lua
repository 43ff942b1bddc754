-- net.loop: a pass that is recorded once and repeated by the engine.
local check = require "check"
local derivatives = require "rule.derivatives"
local nodes = require "rule.nodes"
local tensors = require "rule.tensors"
local variables = require "rule.variables"

local ONE_NUMBER = nodes.ONE_NUMBER

---@class Carried one of the values that go from pass to pass
---@field path string
---@field start Value
---@field shape integer
---@field shapeless boolean it started as a plain number, and no pass has given it a shape
---@field constant boolean? no pass changes it, so what depends on it alone is computed before the loop
---@field dropped boolean? the pass does not return it
---@field node Node? what a pass reads
---@field result Value? what a pass returns

local function carry(block, start, shape)
  local node = nodes.append({ verb = "carried", shape = shape, inputs = { nodes.at(start, shape) } }, block)
  block.carried[#block.carried + 1] = node
  return node
end

local function as_tensors(values, carried, value_of)
  return derivatives.each(values, function(_, path)
    local one = carried[path]
    local tensor = tensors.new { value = value_of(one), shape = one.shape, shapeless = one.shapeless }
    if one.dropped then tensor.block = { closed = "is values" .. path .. ", which the pass does not return" } end
    return tensor
  end)
end

---Takes in what a pass returned.
---@return boolean settled whether that taught nothing new about the values
local function take_results(carried, results)
  local settled = true
  for _, one in ipairs(carried) do one.result = nil end
  derivatives.each(results, function(x, path)
    local one, use = carried[path], "the pass's result" .. path
    if not one then check.reject("the pass returns values%s, which net.loop was not given at the start", path) end
    local widens = one.shape == ONE_NUMBER and tensors.is(x) and x.shape ~= ONE_NUMBER
    if widens then one.shape, one.shapeless, one.constant = x.shape, false, false end
    one.result = tensors.fitted(x, one.shape, use)
    local constant = one.result == one.node or one.result == one.start
    settled = settled and not widens and constant == (one.constant or false)
    one.constant = constant
  end)
  for _, one in ipairs(carried) do
    if not one.result and not one.dropped then one.dropped, one.constant, settled = true, true, false end
  end
  return settled
end

local function record_pass(values, carried, pass)
  local block = nodes.enter()
  block.carried = {}
  for _, one in ipairs(carried) do one.node = not one.constant and carry(block, one.start, one.shape) or nil end
  local results, done = pass(as_tensors(values, carried, function(one) return one.node or one.start end))
  if results == nil then check.reject "the pass of net.loop must return its values" end
  if done and tensors.is(tensors.check(done, "the pass's second result")) and done.shape ~= ONE_NUMBER then
    check.reject("the pass's second result says which images are done, and cannot be %s; compare a sum", done)
  end
  return block, take_results(carried, results), tensors.value(done or 0)
end

---Closes the pass: each result goes back to where the next pass reads it.
local function close(block, carried, done, limit)
  local finished = done ~= 0 and carry(block, 0, ONE_NUMBER) or nil
  local results = {}
  for _, one in ipairs(carried) do
    if one.node then results[one.node] = nodes.select(finished or 0, one.node, one.result) end
  end
  if finished then results[finished] = nodes.select(finished, finished, done) end
  local taken = {}
  for _, node in ipairs(block.carried) do
    local result = nodes.at(results[node], node.shape)
    local shared = result.block ~= block or result.verb == "carried" or taken[result]
    node.result = shared and nodes.append { verb = "copy", shape = node.shape, inputs = { result } } or result
    taken[result] = true
  end
  nodes.leave()
  nodes.append { verb = "loop", inputs = {}, pass_block = block, number = limit, finished = finished }
end

---@param recorder Recorder
---@param limit integer
---@param values any a tensor, or lists of them
---@param pass fun(values: any): any, Tensor?
---@return any values
return function(recorder, limit, values, pass)
  if type(limit) ~= "number" or not (limit >= 0 and limit <= 1e9) then
    check.reject("net.loop takes the most passes first, from 0 to 1e9, not %s", limit)
  end
  limit = math.floor(limit)
  if type(pass) ~= "function" then check.reject "net.loop takes a limit, the starting values and a function" end
  local carried = {}
  values = derivatives.each(values, function(x, path)
    local tensor = tensors.is(tensors.check(x, "net.loop's values" .. path))
    carried[path] = {
      path = path, start = tensors.value(x), shape = tensor and x.shape or ONE_NUMBER,
      shapeless = not tensor or x.shapeless,
    }
    carried[#carried + 1] = carried[path]
    return x
  end)

  -- The first recordings are trials, which find the values' shapes and those that never change.
  local watched, before = recorder.watched, variables.of(pass)
  for trial = 1, math.maxinteger do
    recorder.watched = watched
    local block, settled, done = record_pass(values, carried, pass)
    local after = variables.of(pass)
    local changed = variables.changed(before, after, trial == 1)
    if changed then
      check.reject("the variable '%s' changes from pass to pass, but a pass is recorded once; add it to the loop's "
        .. "values", changed)
    end
    if trial > 1 and settled then
      local watches = recorder.watched - watched
      recorder.watched = watches > 0 and done ~= 0 and math.huge or watched + limit * watches
      if limit == 0 then nodes.leave() else close(block, carried, done, limit) end
      break
    end
    nodes.leave()
    before = after
  end
  return as_tensors(values, carried, function(one)
    if not one.node or limit == 0 then return one.start end
    return nodes.append { verb = "settled", shape = one.shape, inputs = { one.node } }
  end)
end
