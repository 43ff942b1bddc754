-- Reverse-mode differentiation while a rule is recorded. The derivatives are ordinary nodes of the record.
local check = require "check"
local nodes = require "rule.nodes"
local tables = require "tables"
local tensors = require "rule.tensors"

local derivatives = {}

local function check_energy(energy, who)
  if tensors.is(tensors.check(energy, who .. "'s energy")) and energy.shape ~= nodes.ONE_NUMBER then
    check.reject("%s needs an energy, which is one number for each image, and not %s; write sum(...)", who, energy)
  end
end

---The tensors on the ways from the energy to those that are `wanted`, latest first.
---@param energy Tensor
---@param may_lead fun(tensor: Tensor): boolean false where the search can stop
---@param wanted fun(tensor: Tensor): any
---@return Tensor[] way
---@return table<Tensor, boolean> leads
local function way_back(energy, may_lead, wanted)
  local found, seen = { energy }, { [energy] = true }
  for _, tensor in ipairs(found) do
    for _, input in ipairs(tensor.inputs) do
      if tensors.is(input) and not seen[input] and may_lead(input) then
        seen[input], found[#found + 1] = true, input
      end
    end
  end
  table.sort(found, function(a, b) return a.index < b.index end)
  local leads, way = {}, {}
  for _, tensor in ipairs(found) do
    for _, input in ipairs(tensor.inputs) do leads[tensor] = leads[tensor] or leads[input] end
    if leads[tensor] and tensor.derived then
      check.reject("a derivative would pass through the result of %s; detach it, or what is computed from it, "
        .. "as in y = detach(y - rate * slope)", tensor.derived)
    end
    leads[tensor] = leads[tensor] or wanted(tensor)
  end
  for index = #found, 1, -1 do way[#way + 1] = leads[found[index]] and found[index] or nil end
  return way, leads
end

---@param energy Tensor
---@param may_lead fun(tensor: Tensor): boolean
---@param wanted fun(tensor: Tensor): any
---@param visit fun(tensor: Tensor, slope: Value) is shown each wanted tensor that the energy depends on
local function differentiate(energy, may_lead, wanted, visit)
  local way, leads = way_back(energy, may_lead, wanted)
  local slopes = { [energy] = 1 }
  for _, tensor in ipairs(way) do
    local slope = slopes[tensor] or 0
    if wanted(tensor) then visit(tensor, slope) end
    for position, input in ipairs(slope ~= 0 and tensor.inputs or {}) do
      if leads[input] then slopes[input] = nodes.plus(slopes[input] or 0, tensor.back(slope, position)) end
    end
  end
end

---Applies `change` to a tensor, or to each one in lists that may be nested.
---@param given any
---@param change fun(x: any, path: string): any
---@param path string?
---@return any
function derivatives.each(given, change, path)
  if type(given) ~= "table" or tensors.is(given) then return change(given, path or "") end
  local changed = {}
  for key, item in tables.sorted(given) do
    changed[key] = derivatives.each(item, change, ("%s[%s]"):format(path or "", tables.show(key)))
  end
  return changed
end

---@param energy Tensor|number
---@param by Tensor|table
---@return Tensor|table
function derivatives.grad(energy, by)
  check_energy(energy, "grad")
  local slopes, earliest = {}, math.huge
  derivatives.each(by, function(x, path)
    if not tensors.is(tensors.check(x, "grad's second argument" .. path)) or x.shapeless then
      check.reject("grad's second argument%s is a plain number, which has no units; start it as net.zeros(l)", path)
    end
    slopes[x], earliest = 0, math.min(earliest, x.index)
  end)
  if tensors.is(energy) then
    differentiate(energy, function(x) return x.index >= earliest end, function(x) return slopes[x] end,
      function(x, slope) slopes[x] = slope end)
  end
  return derivatives.each(by, function(x)
    return tensors.new { value = slopes[x], shape = x.shape, inputs = { energy }, derived = "grad" }
  end)
end

---@param energy Tensor|number
function derivatives.descend(energy)
  check_energy(energy, "net.descend")
  if not tensors.is(energy) then return end
  differentiate(energy, function(x) return x.trained end, function(x) return x.learn end,
    function(x, slope) x.learn(nodes.scale(slope, -1)) end)
end

return derivatives
