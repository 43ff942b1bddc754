-- From a record of nodes to the instructions of engine/learn/program.h. What nothing needs is dropped, and what can
-- share a pass over memory does: a sum and its gate, an adjoint and its gate, an adjoint and its gradient.
local allocate = require "rule.allocate"

local MOST_TERMS = 8 -- of tensor_mix

local function common_divisor(a, b)
  while b ~= 0 do a, b = b, a % b end
  return a
end

---Lays a block's nodes in one list. A loop's pass lies between `loop` and `repeat`: its carried values are set before
---it, and again at its end.
---@param block Block
---@param list Node[]
---@return Node[] list
local function flatten(block, list)
  for _, node in ipairs(block) do
    local pass = node.pass_block
    if pass then
      local finished = node.finished and node.finished.result
      local last = { verb = "repeat", inputs = { finished }, block = pass }
      node.needs, pass.loop = { last }, node
      table.move(pass.carried, 1, #pass.carried, #list + 1, list)
      list[#list + 1] = node
      flatten(pass, list)
      for _, carried in ipairs(pass.carried) do
        carried.needs = { { verb = "carry", inputs = { carried.result, carried }, block = pass } }
        list[#list + 1] = carried.needs[1]
      end
      list[#list + 1] = last
    elseif node.verb ~= "carried" then
      list[#list + 1] = node
    end
  end
  return list
end

local STRUCTURE = { loop = true, carry = true, ["repeat"] = true }

---Keeps the nodes that an effect depends on.
---@param all Node[]
---@return Node[]
local function live_nodes(all)
  local found = {}
  local function reach(node)
    if node and not node.live then node.live, found[#found + 1] = true, node end
  end
  for _, node in ipairs(all) do
    local effect = not node.shape and not STRUCTURE[node.verb]
    if effect and not node.replaced then reach(node) end
  end
  for _, node in ipairs(found) do
    for _, input in ipairs(node.inputs) do reach(input) end
    for _, other in ipairs(node.needs or {}) do reach(other) end
    reach(node.block.loop)
  end
  local live = {}
  for _, node in ipairs(all) do live[#live + 1] = node.live and node or nil end
  return live
end

---Gives each node its `uses`, whether one of them needs it `stored`, and in one batch of how many it is needed.
---@param live Node[]
local function count_uses(live)
  for index = #live, 1, -1 do
    local node = live[index]
    -- A pass up leaves state in its link.
    if node.verb == "up" or node.block.depth > 0 or not node.every then node.every = 1 end
    for position, input in ipairs(node.inputs) do
      input.uses = (input.uses or 0) + 1
      input.every = common_divisor(node.every, input.every or 0)
      input.stored = input.stored or not (node.verb == "sum" or (node.verb == "gate" and position == 1))
    end
  end
end

---@alias Term { scale: number, tensor: Node, minus: Node? }

---@return Term[]
local function terms_of(node, factor)
  if node.verb ~= "sum" or node.stored then return { { scale = factor, tensor = node } } end
  local terms = {}
  for index, term in ipairs(node.terms) do
    terms[index] = { scale = factor * term.scale, tensor = term.tensor, minus = term.minus }
  end
  return terms
end

local function is_plain(terms) return #terms == 1 and math.abs(terms[1].scale) == 1 and not terms[1].minus end

---Whether a sum may be a tensor minus its prediction, and not a tensor minus a rate times its slope.
local function compares(node, terms, others)
  if node.factors[2] ~= -1 or #terms + #others <= 2 then return false end
  local subtracted = node.inputs[2]
  local is_step = subtracted.verb == "sum" and #subtracted.inputs == 1
  return not is_step and (is_plain(terms) or is_plain(others))
end

---Writes a sum out in stored tensors. A tensor minus its prediction stays one term, with the prediction stored, so
---that equal values cancel exactly: Adam would take full steps on what rounding left.
local function expand(node)
  local a, b = node.inputs[1], node.inputs[2]
  local terms, others = a and terms_of(a, node.factors[1]) or {}, b and terms_of(b, node.factors[2]) or {}
  if compares(node, terms, others) or #terms + #others > MOST_TERMS then
    (#terms > #others and a or b).stored = true
    return expand(node)
  end
  local opposite = #terms == 1 and #others == 1 and terms[1].scale == -others[1].scale
  if opposite and not (terms[1].minus or others[1].minus) then
    terms[1].minus, others = others[1].tensor, {}
  end
  -- The small parts of a step add up first, or rounding would lose each of them beside the tensor that they move.
  if is_plain(terms) and #others > 1 then terms, others = others, terms end
  node.terms = table.move(others, 1, #others, #terms + 1, terms)
  node.stored = node.stored or (node.uses > 1 and #terms > 1)
end

local ADJOINTS = { back_up = true, back_down = true, back_matrix = true }

---An adjoint that only a gate reads is gated while it is in cache. The adjoint's step then gives the gate's tensor.
local function join_gates(live)
  for _, node in ipairs(live) do
    local adjoint, gate = node.inputs[1], node.inputs[2]
    local alone = node.verb == "gate" and ADJOINTS[adjoint.verb] and adjoint.uses == 1
    if alone and adjoint.block == node.block and gate.known_since < adjoint.known_since then
      adjoint.gate, adjoint.gate_activation, adjoint.gives = gate, node.activation, node
      node.joined = true
    end
    -- A slope is written with its prediction.
    node.known_since = node.verb == "slope" and adjoint.known_since or node.index
  end
end

---A link's gradient is taken in the same crossing as its adjoint, where both have the same error.
local function join_gradients(live)
  local adjoints = {}
  local function key_of(node) return ("%d %d %d"):format(node.link, node.inputs[1].index, node.updates) end
  for _, node in ipairs(live) do
    if node.verb == "back_up" and node.pass and node.block.depth == 0 then adjoints[key_of(node)] = node end
  end
  for _, node in ipairs(live) do
    local adjoint = node.verb == "learn_up" and adjoints[key_of(node)]
    if adjoint and adjoint.pass == node.pass and adjoint.every == node.every then
      adjoint.number, adjoint.weights, node.joined = node.number, node.weights, true
    end
  end
end

local function pass_of(node) return not node.joined and node.pass or (node.verb == "up" and node) end

---What a link remembers at a loop's start holds in every pass, unless the loop gives that link another pass up.
local function forget_passes(live, start, latest_pass)
  for index = start + 1, #live do
    if live[index].block.depth <= live[start].block.depth then return end
    local pass = pass_of(live[index])
    if pass and latest_pass[pass.link] ~= pass then latest_pass[pass.link] = nil end
  end
end

---The nodes that become instructions, each with the tensors that it `reads`. A link's pass up is repeated where
---another has replaced what its adjoint needs.
---@param live Node[]
---@return Node[]
local function schedule(live)
  local steps, latest_pass = {}, {}
  for index, node in ipairs(live) do
    node.reads = table.move(node.inputs, 1, #node.inputs, 1, {})
    if node.verb == "gate" then node.terms = terms_of(node.inputs[1], 1) end
    if node.terms then
      node.reads = { node.verb == "gate" and node.inputs[2] or nil }
      for _, term in ipairs(node.terms) do
        table.insert(node.reads, term.tensor)
        node.reads[#node.reads + 1] = term.minus
      end
    end
    node.reads[#node.reads + 1] = node.gate
    if node.verb == "loop" then forget_passes(live, index, latest_pass) end
    local pass = pass_of(node)
    if pass and pass ~= node and latest_pass[pass.link] ~= pass then
      local input = pass.inputs
      steps[#steps + 1] = {
        verb = "up", shape = pass.shape, link = pass.link, inputs = input, reads = input, block = node.block,
      }
    end
    if pass then latest_pass[pass.link] = pass end
    local fused = node.joined or node.verb == "slope" or (node.verb == "sum" and not node.stored)
    if not fused then steps[#steps + 1] = node end
  end
  return steps
end

local COPIES = { copy = true, carried = true, carry = true, settled = true }

local function instruction_of(step)
  local function tensor(position) return step.inputs[position] and step.inputs[position].tensor end
  local instruction = {
    verb = step.verb, link = step.link, array = step.array, every = step.every, map = step.map, number = step.number,
    activation = step.gate and step.gate_activation or step.activation,
    out = (step.gives or step).tensor, slope = step.slope and step.slope.tensor,
    first = tensor(1), second = tensor(2), third = step.gate and step.gate.tensor or tensor(3),
  }
  for index, term in ipairs(step.terms or {}) do
    instruction.terms = instruction.terms or {}
    instruction.terms[index] = { term.scale, term.tensor.tensor, term.minus and term.minus.tensor or 0 }
  end
  if step.verb == "repeat" and step.inputs[1] then instruction.first = step.block.loop.finished.tensor end
  if COPIES[step.verb] then
    instruction.verb, instruction.out = "copy", instruction.out or instruction.second
    if instruction.out == instruction.first then return nil end
  end
  return instruction
end

---@param top Block
---@param shapes integer[] by tensor; a rule's programs share them
---@return table[] instructions
---@return Node[] steps
return function(top, shapes)
  local live = live_nodes(flatten(top, {}))
  count_uses(live)
  for _, node in ipairs(live) do
    if node.verb == "sum" then expand(node) end
  end
  join_gates(live)
  join_gradients(live)
  local steps, instructions = schedule(live), {}
  allocate(steps, shapes)
  for _, step in ipairs(steps) do
    if step.verb ~= "image" and step.verb ~= "label" then instructions[#instructions + 1] = instruction_of(step) end
  end
  return instructions, steps
end
