-- Gives each step of a compiled rule the tensor that it writes. A tensor serves again as soon as its value is dead.

-- Tensors 1 and 2 are the lane's image and label.
local GIVEN = { image = 1, label = 2 }

-- These may write over their inputs.
local ELEMENTWISE = {
  sum = true, gate = true, map = true, f = true, select = true, copy = true, carried = true, settled = true,
}

---The step after which each node is dead. What a loop reads from outside must last until its last pass has ended.
---@param steps Node[]
---@return table<Node, integer> last_read
---@return table<Node, integer> last_in_pass for a carried value, when a pass no longer needs the old one
local function last_reads(steps)
  local ends, last_read, last_in_pass = {}, {}, {}
  for index, step in ipairs(steps) do
    if step.verb == "repeat" then ends[step.block] = index end
  end
  for index, step in ipairs(steps) do
    for _, input in ipairs(step.reads) do
      local block, last = step.verb == "carried" and step.block.outer or step.block, index
      while block.depth > input.block.depth do block, last = block.outer, ends[block] end
      last_read[input] = math.max(last, last_read[input] or 0)
      if step.verb == "carry" and input == step.inputs[2] then
        last_read[input] = math.max(ends[step.block], last_read[input])
      elseif step.verb ~= "settled" then
        last_in_pass[input] = math.max(last, last_in_pass[input] or 0)
      end
    end
  end
  return last_read, last_in_pass
end

---@param steps Node[]
---@param shapes integer[] by tensor; grows as need be
return function(steps, shapes)
  local last_read, last_in_pass = last_reads(steps)
  local free, replaces = {}, {}
  local function give_back(tensor)
    free[shapes[tensor]] = free[shapes[tensor]] or {}
    table.insert(free[shapes[tensor]], tensor)
  end
  -- The tensor that was freed last is likeliest to be in cache.
  local function take(node)
    node.tensor = GIVEN[node.verb] or table.remove(free[node.shape] or {}) or #shapes + 1
    shapes[node.tensor] = node.shape
  end
  local function release(nodes, index)
    for _, node in ipairs(nodes) do
      if last_read[node] == index and not GIVEN[node.verb] and not node.borrows then
        give_back(node.tensor)
        last_read[node] = 0
      end
    end
  end
  for tensor = #shapes, 3, -1 do give_back(tensor) end
  local read_in_loops = {}
  for index, step in ipairs(steps) do
    local result, in_place = step.gives or step, ELEMENTWISE[step.verb]
    if step.verb == "carried" then replaces[step.result] = step end
    if step.slope and step.slope.live then take(step.slope) end
    if in_place then release(step.reads, index) end
    -- A pass's result goes straight to where the next pass reads it, if this one is done with the old value.
    local old = replaces[result]
    if old and (last_in_pass[old] or 0) < index + (in_place and 1 or 0) then
      result.tensor, result.borrows = old.tensor, true
    elseif result.shape then
      take(result)
    end
    release(step.reads, index)
    if result.shape then release({ result }, nil) end
    if step.block.depth > 0 then table.move(step.reads, 1, #step.reads, #read_in_loops + 1, read_in_loops) end
    if step.verb == "repeat" then release(read_in_loops, index) end
    if step.verb == "repeat" and step.block.depth == 1 then read_in_loops = {} end
  end
end
