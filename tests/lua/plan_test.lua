-- From a study's text to its arms. Planning needs no data set.
local plan = require "study.plan"
local script = require "study.script"
local tables = require "tables"

local function planned(fields, scale, overrides)
  local study = {
    path = "test.lua", beside = "", text = "return study { " .. fields .. " }", scale = scale or "full",
    overrides = overrides or {}, data = {}, remembered_data = {}, full_sizes = {},
  }
  study.declaration = script.load(study, false)
  return plan.arms(study, study.declaration.arms)
end

local function expect(arms, field, wanted)
  local got = table.concat(tables.map(arms, function(arm) return tables.show(plan.field(arm, field)) end), "; ")
  assert(got == wanted, ("%s is '%s', not '%s'"):format(field, got, wanted))
end

expect(planned "arms = grid { lr_y = { 0.1, 1 }, batch = { 2^3, 9 } }", "arm",
  "batch=8 lr_y=0.1; batch=8 lr_y=1; batch=9 lr_y=0.1; batch=9 lr_y=1")
expect(planned "arms = zip { name = { 'a', 'b' }, batch = { 8, 9 } }", "arm", "a; b")
expect(planned "arms = vary { batch = { 8 }, beta_r = { { 1, 2, 3, 4 } } }", "arm", "base; batch=8; beta_r={1,2,3,4}")
expect(planned "arms = join({ batch = 1 }, grid { batch = { 1, 2 } })", "arm", "batch=1; batch=2")
expect(planned "arms = cross({ { name = 'a' }, { name = 'b' } }, grid { batch = { 1 } })", "arm",
  "a batch=1; b batch=1")
expect(planned "arms = filter(grid { batch = { 1, 2, 3 } }, function(arm) return arm.batch ~= 2 end)", "batch", "1; 3")
expect(planned "base = preset 'tuned/fcn-mnist'", "arm", "tuned/fcn-mnist")

local networks = planned [[arms = grid {
  net = { { name = "small", layers = "fc8 fc10" }, preset "backprop/cnn-mnist" }, batch = { 5 },
}]]
expect(networks, "arm", "batch=5 small; batch=5 backprop/cnn-mnist")
expect(networks, "net", "small; backprop/cnn-mnist")
expect(networks, "parameters", "6352; 424848")

-- A setting's own axis wins over a whole arm, wherever their keys fall in the alphabet.
for _, key in ipairs { "a_net", "net" } do
  expect(planned("arms = grid { batch = { 1, 2 }, " .. key .. " = { { batch = 9 } } }"), "batch", "1; 2")
  expect(planned("arms = zip { batch = { 1 }, " .. key .. " = { { batch = 9 } } }"), "batch", "1")
end
expect(planned "arms = cross(grid { batch = { 1 } }, { batch = 9 })", "batch", "9")

-- An arm's preset replaces the base's, but not what the base changed.
local mixed = planned [[base = preset "released/fcn-mnist" { epochs = 7 },
  arms = { preset "backprop/fcn-mnist", preset "released/fcn-mnist" { epochs = 50 } }]]
expect(mixed, "rule", "backprop; dbpc")
expect(mixed, "epochs", "7; 50")

expect(planned [[base = { lr_w = function(s) return s.warmup / 100 end, warmup = function(s) return 2 * s.batch end },
  arms = grid { batch = { 1, 4 } }]], "lr_w", "0.02; 0.08")
expect(planned "arms = { { batch = 3, name = function(s) return 'b' .. s.batch end } }", "arm", "b3")

-- The command line wins, and names never show a value that is not used.
expect(planned("arms = grid { batch = { 1, 2 }, lr_y = { 1 } }", "full", { batch = "6" }), "arm", "batch=6 lr_y=1")

local scaled = [[base = { epochs = 10 }, seeds = 3, quick = { train_limit = 600, seeds = 1 },
  arms = { { name = "a", reduced = { epochs = 4 } }, { name = "b", quick = false } }]]
local quick, full = planned(scaled, "quick"), planned(scaled, "full")
assert(#quick == 1 and quick[1].reduction == "4 of 10 epochs, 600 of 60,000 training images, 1 of 3 seeds")
assert(full[1].reduction == "4 of 10 epochs" and not full[2].reduction and #full[2].runs == 3)

-- A longer search starts with the shorter one, and another seed gives other arms.
local function drawn(fields)
  return planned("arms = search { lr_w = log_range(1e-4, 1e-2), batch = integer_range(1, 3), " .. fields .. " }")
end
local few, many, batches = drawn "count = 3", drawn "count = 60", {}
for at, arm in ipairs(few) do assert(arm.runs[1].id == many[at].runs[1].id) end
assert(drawn("count = 1, seed = 2")[1].name ~= few[1].name)
local low = tables.filter(many, function(arm)
  batches[arm.given.batch] = true
  assert(arm.given.lr_w >= 1e-4 and arm.given.lr_w <= 1e-2)
  return arm.given.lr_w < 1e-3
end)
assert(#low > 15 and #low < 45 and tables.show(tables.keys(batches)) == "{1,2,3}")

-- Test-time conditions share their training.
local tested = planned "test = grid { noise = { 0, 0.5 } }"
assert(tested[1].runs[1].id == tested[2].runs[1].id and not tested[1].runs[1].test_id and tested[2].runs[1].test_id)
expect(tested, "noise", "0; 0.5")
