-- Looking inside a run: whole-array results against plain loops, and the views against each other.
local runs = require "native.runs"
local tables = require "tables"

local DATA = debug.getinfo(1, "S").source:match "^@(.*)/lua/" .. "/conformance/tuned-dense/data"

local function trained(changes)
  local run = runs.create(tables.merge({ data = DATA, layers = "fc300 fc12 fc10", epochs = 2, threads = 1 }, changes))
  run:epoch()
  return run
end

local function near(got, wanted)
  assert(math.abs(got - wanted) <= 1e-5 * (1 + math.abs(wanted)), got .. " is not " .. wanted)
end

local function equal(a, b)
  assert(tostring(a) == tostring(b) and (a - b):abs():max() < 1e-5)
end

local function refused(cause, action)
  local ok, message = pcall(action)
  assert(not ok and tostring(message):find(cause, 1, true), ok and "it worked" or message)
end

local run = trained()
local image, hidden = run:activities(1), run:activities(2)
assert(run:layers() == 4 and run:settings().epochs == 2 and hidden:shape()[2] == 300 and #image:shape() == 4)

-- The views.
local function relu(a) return a * a:gt(0) end
equal(hidden, relu(image:flat():dot(run:weights(1):t())))
equal(run:predictions(2, { from = "above" }), relu(run:activities(3):dot(run:weights "w2")))
equal(run:activities(4):argmax(2), run:guesses())
near(100 * run:guesses():eq(run:labels()):mean(), run:metric("test", "accuracy"))
equal(run:activities(2, { count = 3 })[3], hidden[3])
assert(#run:labels { split = "train" } == 24 and tostring(run:reconstructions(3)) == tostring(image))
assert(run:errors(3, { labelled = false }):abs():max() == 0)

-- Looking changes nothing.
local untouched = trained()
run:epoch()
untouched:epoch()
assert(run:weights(1):ne(untouched:weights(1)):sum() == 0)

-- Value by value, with a number on either side, and with a row that is repeated.
local row = hidden[2] + 1
for formula in ("a+b a-b b-a a*b a/b b^a -a 2-a a^2 a^3 2/b"):gmatch "%S+" do
  local compute = load("local a, b = ... return " .. formula)
  local whole = compute(hidden, row)
  whole = #whole:shape() == 2 and whole[3] or whole
  for j, value in ipairs(hidden[3]) do near(whole[j], compute(value, row[j])) end
end
for name, compute in pairs { abs = math.abs, sqrt = math.sqrt, log = math.log, exp = math.exp } do
  near(row[name](row)[7], compute(row[7]))
end
for name, sign in pairs { eq = "==", ne = "~=", lt = "<", le = "<=", gt = ">", ge = ">=" } do
  local holds, whole = load("local a, b = ... return a" .. sign .. "b"), hidden[name](hidden[1], hidden[2])
  for j, value in ipairs(whole) do assert((value == 1) == holds(hidden[1][j], hidden[2][j]), name) end
end

-- Along each axis.
local function reduced(list)
  local sum, squares, top = 0, 0, 1
  for i, value in ipairs(list) do sum, top = sum + value, value > list[top] and i or top end
  for _, value in ipairs(list) do squares = squares + (value - sum / #list) ^ 2 end
  return { sum = sum, mean = sum / #list, std = math.sqrt(squares / #list), max = list[top], argmax = top - 1,
    min = math.min(table.unpack(list)) }
end
local function compare(array, axis, pick, list)
  for name, wanted in pairs(reduced(list)) do near(pick(array[name](array, axis)), wanted) end
end
local function itself(value) return value end
compare(hidden, 2, function(out) return out[3] end, tables.map(hidden[3], itself))
compare(hidden[3], nil, itself, tables.map(hidden[3], itself))
for _, j in ipairs { 1, 256, 257, 300 } do
  compare(hidden, 1, function(out) return out[j] end, tables.map(hidden, function(each) return each[j] end))
end
compare(image, 3, function(out) return out[2][1][4] end, tables.map(image[2][1], function(line) return line[4] end))
local unknown = (hidden / hidden):max()
assert(unknown ~= unknown)

local label = run:labels()[2]
local chosen = hidden:where(run:labels():eq(label))
assert(#chosen == run:labels():eq(label):sum() and #hidden:where(run:labels():lt(0)) == 0)
equal(hidden:where(run:labels():ge(0)), hidden)

refused("there is no layer 5", function() run:activities(5) end)
refused("did you mean 'split'", function() run:activities(2, { spilt = "test" }) end)
refused("no validation images", function() run:labels { split = "validation" } end)
refused("it has w1 w2 w3", function() run:weights "v1" end)
refused("does not fit", function() return hidden + run:labels() end)
refused("has no axis 3", function() hidden:mean(3) end)
refused("cannot multiply", function() hidden:dot(hidden) end)
refused("not a matrix", function() image:t() end)
refused("one value for each row", function() hidden:where(row) end)

-- With the label clamped, the last layer's error is the label less the output.
local taught = run:activities(4, { labelled = true })
equal(taught:argmax(2), run:labels())
equal(run:errors(4), taught - run:predictions(4, { labelled = true }))
assert(run:errors(3):abs():max() > 0)
refused("rule backprop", function() trained { rule = "backprop" }:errors(2) end)
