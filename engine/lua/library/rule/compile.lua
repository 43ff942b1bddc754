-- From a record of nodes to the instructions of engine/learn/program.h. What nothing needs is dropped, sums and their
-- gate become one pass over memory, and a tensor serves again as soon as its value is dead.

local MOST_TERMS = 8 -- of tensor_mix

-- These may write over their inputs.
local ELEMENTWISE = { sum = true, gate = true, map = true, f = true }

local function common_divisor(a, b)
  while b ~= 0 do a, b = b, a % b end
  return a
end

---Keeps the nodes that an effect depends on. Each gets its `uses`, whether one of them needs it `stored`, and in one
---batch of how many it is needed.
---@param nodes Node[]
---@return Node[]
local function live_nodes(nodes)
  for index = #nodes, 1, -1 do
    local node = nodes[index]
    node.live = node.uses or not node.layer
    if node.verb == "up" or not node.every then node.every = 1 end -- a pass up leaves state in its link
    for position, input in ipairs(node.live and node.inputs or {}) do
      input.uses = (input.uses or 0) + 1
      input.every = common_divisor(node.every, input.every or 0)
      input.stored = input.stored or not (node.verb == "sum" or (node.verb == "gate" and position == 1))
    end
  end
  local live = {}
  for _, node in ipairs(nodes) do live[#live + 1] = node.live and node or nil end
  return live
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

---Writes a sum out in stored tensors. A tensor minus its prediction stays one term, with the prediction stored, so
---that equal values cancel exactly: Adam would take full steps on what rounding left.
local function expand(node)
  local a, b = node.inputs[1], node.inputs[2]
  local terms, others = a and terms_of(a, node.factors[1]) or {}, b and terms_of(b, node.factors[2]) or {}
  local compares = node.factors[2] == -1 and #terms + #others > 2 and (is_plain(terms) or is_plain(others))
  if compares or #terms + #others > MOST_TERMS then
    (#terms > #others and a or b).stored = true
    return expand(node)
  end
  local opposite = #terms == 1 and #others == 1 and terms[1].scale == -others[1].scale
  if opposite and not (terms[1].minus or others[1].minus) then
    terms[1].minus, others = others[1].tensor, {}
  end
  node.terms = table.move(others, 1, #others, #terms + 1, terms)
  node.stored = node.stored or (node.uses > 1 and #terms > 1)
end

---The nodes that become instructions, each with the tensors that it `reads`. A link's pass up is repeated where
---another has replaced what its adjoint needs.
---@param live Node[]
---@return Node[]
local function schedule(live)
  for _, node in ipairs(live) do
    if node.verb == "sum" then expand(node) end
  end
  local steps, latest_pass = {}, {}
  for _, node in ipairs(live) do
    node.reads = node.inputs
    if node.verb == "gate" then node.terms = terms_of(node.inputs[1], 1) end
    if node.terms then
      node.reads = { node.verb == "gate" and node.inputs[2] or nil }
      for _, term in ipairs(node.terms) do
        table.insert(node.reads, term.tensor)
        node.reads[#node.reads + 1] = term.minus
      end
    end
    local pass = node.pass or (node.verb == "up" and node)
    if pass and pass ~= node and latest_pass[pass.link] ~= pass then
      local input = pass.inputs
      steps[#steps + 1] = { verb = "up", layer = pass.layer, link = pass.link, inputs = input, reads = input }
    end
    if pass then latest_pass[pass.link] = pass end
    if node.verb ~= "slope" and (node.verb ~= "sum" or node.stored) then steps[#steps + 1] = node end
  end
  return steps
end

-- Tensors 1 and 2 are the lane's image and label.
local GIVEN = { image = 1, label = 2 }

---Gives each step's result a `tensor`: the one that was freed last, which is likeliest to be in cache.
---@param steps Node[]
---@param layers integer[] by tensor, the layer whose shape it has; grows as need be
local function allocate(steps, layers)
  local last_read, free = {}, {}
  for index, step in ipairs(steps) do
    for _, input in ipairs(step.reads) do last_read[input] = index end
  end
  local function give_back(tensor)
    free[layers[tensor]] = free[layers[tensor]] or {}
    table.insert(free[layers[tensor]], tensor)
  end
  local function take(node)
    node.tensor = GIVEN[node.verb] or table.remove(free[node.layer] or {}) or #layers + 1
    layers[node.tensor] = node.layer
  end
  local function release(nodes, index)
    for _, node in ipairs(nodes) do
      if last_read[node] == index and not GIVEN[node.verb] then
        give_back(node.tensor)
        last_read[node] = 0
      end
    end
  end
  for tensor = #layers, 3, -1 do give_back(tensor) end
  for index, step in ipairs(steps) do
    local slope = step.slope and step.slope.live and step.slope
    if slope then take(slope) end
    if ELEMENTWISE[step.verb] then release(step.reads, index) end
    if step.layer then take(step) end
    release(step.reads, index)
    if step.layer then release({ step }, nil) end
  end
end

local function instruction_of(step)
  local first, second = step.inputs[1] or {}, step.inputs[2] or {}
  local instruction = {
    verb = step.verb, link = step.link, every = step.every, activation = step.activation, map = step.map,
    number = step.number, out = step.tensor, slope = step.slope and step.slope.tensor, first = first.tensor,
    second = second.tensor,
  }
  for index, term in ipairs(step.terms or {}) do
    instruction.terms = instruction.terms or {}
    instruction.terms[index] = { term.scale, term.tensor.tensor, term.minus and term.minus.tensor or 0 }
  end
  return instruction
end

---@param nodes Node[]
---@param layers integer[] by tensor, the layer whose shape it has; a rule's programs share them
---@return table[] instructions
return function(nodes, layers)
  local steps, instructions = schedule(live_nodes(nodes)), {}
  allocate(steps, layers)
  for _, step in ipairs(steps) do
    if not GIVEN[step.verb] then instructions[#instructions + 1] = instruction_of(step) end
  end
  return instructions
end
