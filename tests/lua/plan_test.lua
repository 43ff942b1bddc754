-- From a study's text to its arms. Planning needs no data set.
local plan = require "study.plan"
local planned = require "store.planned"
local script = require "study.script"
local tables = require "tables"

local function arms_of(fields, scale, overrides)
  local study = {
    path = "test.lua", beside = "", text = "return study { " .. fields .. " }", scale = scale or "full",
    overrides = overrides or {}, data = {}, remembered_data = {}, full_sizes = {},
  }
  study.declaration = script.load(study, false)
  return plan.arms(study, study.declaration.arms)
end

local function expect(arms, field, wanted)
  local got = table.concat(tables.map(arms, function(arm) return tables.show(planned.field(arm, field)) end), "; ")
  assert(got == wanted, ("%s is '%s', not '%s'"):format(field, got, wanted))
end

expect(arms_of "arms = grid { lr_y = { 0.1, 1 }, batch = { 2^3, 9 } }", "arm",
  "batch=8 lr_y=0.1; batch=8 lr_y=1; batch=9 lr_y=0.1; batch=9 lr_y=1")
expect(arms_of "arms = zip { name = { 'a', 'b' }, batch = { 8, 9 } }", "arm", "a; b")
expect(arms_of "arms = vary { batch = { 8 }, beta_r = { { 1, 2, 3, 4 } } }", "arm", "base; batch=8; beta_r={1,2,3,4}")
expect(arms_of "arms = join({ batch = 1 }, grid { batch = { 1, 2 } })", "arm", "batch=1; batch=2")
expect(arms_of "arms = join({}, grid { batch = { 1, 2 } }, {})", "arm", "batch=1; batch=2")
expect(arms_of "arms = join({ {} }, { batch = 1 })", "arm", "base; batch=1")
expect(arms_of "arms = cross({ { name = 'a' }, { name = 'b' } }, grid { batch = { 1 } })", "arm",
  "a batch=1; b batch=1")
expect(arms_of "arms = filter(grid { batch = { 1, 2, 3 } }, function(arm) return arm.batch ~= 2 end)", "batch", "1; 3")
expect(arms_of "base = preset 'tuned/fcn-mnist'", "arm", "tuned/fcn-mnist")

local networks = arms_of [[arms = grid {
  net = { { name = "small", layers = "fc8 fc10" }, preset "backprop/cnn-mnist" }, batch = { 5 },
}]]
expect(networks, "arm", "batch=5 small; batch=5 backprop/cnn-mnist")
expect(networks, "net", "small; backprop/cnn-mnist")
expect(networks, "parameters", "6352; 424848")

-- A setting's own axis wins over a whole arm, wherever their keys fall in the alphabet.
for _, key in ipairs { "a_net", "net" } do
  expect(arms_of("arms = grid { batch = { 1, 2 }, " .. key .. " = { { batch = 9 } } }"), "batch", "1; 2")
  expect(arms_of("arms = zip { batch = { 1 }, " .. key .. " = { { batch = 9 } } }"), "batch", "1")
end
expect(arms_of "arms = cross(grid { batch = { 1 } }, { batch = 9 })", "batch", "9")

-- An arm's preset replaces the base's, but not what the base changed.
local mixed = arms_of [[base = preset "released/fcn-mnist" { epochs = 7 },
  arms = { preset "backprop/fcn-mnist", preset "released/fcn-mnist" { epochs = 50 } }]]
expect(mixed, "rule", "backprop; dbpc")
expect(mixed, "epochs", "7; 50")

expect(arms_of [[base = { lr_w = function(s) return s.warmup / 100 end, warmup = function(s) return 2 * s.batch end },
  arms = grid { batch = { 1, 4 } }]], "lr_w", "0.02; 0.08")
expect(arms_of "arms = { { batch = 3, name = function(s) return 'b' .. s.batch end } }", "arm", "b3")

-- The command line wins, and names never show a value that is not used.
expect(arms_of("arms = grid { batch = { 1, 2 }, lr_y = { 1 } }", "full", { batch = "6" }), "arm", "batch=6 lr_y=1")

-- A typed list by epoch fits the typed epochs, and need not fit those of the script.
expect(arms_of("base = { epochs = 4 }", "full", { epochs = "2", lr_w = "{{0.1},{0.2}}" }), "epochs", "2")

local scaled = [[base = { epochs = 10 }, seeds = 3, quick = { train_limit = 600, seeds = 1 },
  arms = { { name = "a", reduced = { epochs = 4 } }, { name = "b", quick = false } }]]
local quick, full = arms_of(scaled, "quick"), arms_of(scaled, "full")
assert(#quick == 1 and quick[1].reduction == "4 of 10 epochs, 600 of 60,000 training images, 1 of 3 seeds")
assert(full[1].reduction == "4 of 10 epochs" and not full[2].reduction and #full[2].runs == 3)

-- A longer search starts with the shorter one, and another seed gives other arms.
local function drawn(fields)
  return arms_of("arms = search { lr_w = log_range(1e-4, 1e-2), batch = integer_range(1, 3), " .. fields .. " }")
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
local tested = arms_of "test = grid { noise = { 0, 0.5 } }"
assert(tested[1].runs[1].id == tested[2].runs[1].id and not tested[1].runs[1].test_id and tested[2].runs[1].test_id)
expect(tested, "noise", "0; 0.5")

local function refused(cause, ...)
  local ok, failure = pcall(arms_of, ...)
  assert(not ok and tostring(failure.message):find(cause, 1, true), ok and "it was planned" or failure.message)
  return failure.message
end

local function ids(arms)
  return table.concat(tables.map(arms, function(arm) return arm.runs[1].id .. (arm.runs[1].test_id or "") end), " ")
end

-- Axes of one's own.
local WIDE = [[base = { layers = function(s) return "fc" .. s.width .. " fc10" end }, ]]
local wide = arms_of(WIDE .. "arms = grid { width = { 8, 2^4 } }")
expect(wide, "arm", "width=8; width=16")
expect(wide, "layers", "fc8 fc10; fc16 fc10")
assert(planned.field(wide[2], "width") == 16 and ids { wide[1] } == ids(arms_of "base = { layers = 'fc8 fc10' }"))
expect(arms_of(WIDE .. "arms = grid { width = { 8 } }", "full", { width = "5" }), "layers", "fc5 fc10")
expect(arms_of(WIDE .. "arms = grid { width = { 8, 16 } }", "full", { layers = "fc10" }), "width", "8; 16")
expect(arms_of(WIDE .. "arms = { { width = 8 }, { width = 9, layers = 'fc10' } }"), "width", "8; 9")
expect(arms_of [[base = { rule = function(s) return s.plain and "backprop" or "pc" end },
  arms = grid { plain = { false, true } }]], "rule", "pc; backprop")
local derived = arms_of("base = { work = 8, epochs = function(s) return s.work end }, quick = { work = 2 }", "quick")
assert(derived[1].reduction == "2 of 8 epochs")
refused("unknown setting 'depth'", WIDE .. "arms = grid { width = { 8 }, depth = { 1 } }")
refused("no setting 'width'; did you mean 'widht'", WIDE .. "arms = grid { widht = { 8 } }")
refused("command line: unknown setting 'widht'; did you mean 'width'", WIDE .. "arms = { { width = 8 } }", "full",
  { widht = "9" })
refused("unknown setting 'units'", "base = { units = function(s) return s.batch end }")

-- Settings that only some rules have.
local rules = arms_of [[base = { beta_r = function(s) return s.lambda_b end },
  arms = grid { rule = { "dbpc", "pc", "backprop" }, iterations = { 5, 20 } }]]
expect(rules, "arm",
  "iterations=5 rule=dbpc; iterations=5 rule=pc; rule=backprop; iterations=20 rule=dbpc; iterations=20 rule=pc")
assert(planned.lacks(rules[3], "iterations")
  and not planned.lacks(rules[1], "iterations") and not planned.lacks(rules[3], "x"))
assert(ids { rules[3] } == ids(arms_of "base = { rule = 'backprop' }") and #rules[3].axes == 1)
refused("no setting 'iterations'", "arms = grid { rule = { 'backprop' }, iterations = { 5 } }")
refused("no setting 'iterations'", "base = { rule = 'backprop' }, test = grid { iterations = { 5 } }")
expect(arms_of("base = { iterations = 3 }, arms = { { quick = false }, { rule = 'backprop' } }", "quick"),
  "rule", "backprop")
expect(arms_of "base = preset 'tuned/fcn-mnist', arms = grid { rule = { 'pc', 'backprop' } }", "rule", "pc; backprop")
expect(arms_of [[arms = { { name = "a", readout = "settle" }, { name = "b", rule = "backprop" } },
  test = grid { iterations = { 1, 2 } }]], "arm", "a, tested: iterations=1; a, tested: iterations=2; b")

-- Rates by layer and by epoch become the lists that one would have written.
local SMALL = "layers = 'fc8 fc8 fc10', epochs = 2, "
local function same_run(first, second)
  assert(ids(arms_of("base = {" .. SMALL .. first .. "}")) == ids(arms_of("base = {" .. SMALL .. second .. "}")), first)
end
same_run("beta_r = by_layer(function(l, L) return l / L end)", "beta_r = { 1 / 3, 2 / 3, 1 }")
same_run("top = 4, beta_r = by_layer(function(l, _, s) return s.top * l end)", "beta_r = { 4, 8, 12 }")
same_run("lr_y = by_epoch(function(e, E) return e / E end)", "lr_y = { { 0.5 }, { 1 } }")
local BOTH = "beta_r = { { 11, 12, 13 }, { 21, 22, 23 } }"
same_run("beta_r = by_epoch(function(e) return by_layer(function(l) return 10 * e + l end) end)", BOTH)
same_run("beta_r = by_layer(function(l) return by_epoch(function(e) return 10 * e + l end) end)", BOTH)
same_run("beta_r = by_epoch(function(e) return { e, '...', 5 } end)", "beta_r = { { 1, 1, 5 }, { 2, 2, 5 } }")
same_run("beta_r = by_layer(function(l) return l > 1 and 7 or by_epoch(function(e) return e end) end)",
  "beta_r = { { 1, 7, 7 }, { 2, 7, 7 } }")
local rising = arms_of([[base = { epochs = 90 }, quick = { epochs = 40 }, arms = grid { lr_y = {
  by_epoch(function(e, E) return e / E end), by_epoch(function(e, E) return e == 2 and 0 or e / E end) } }]], "quick")
assert(#rising == 2 and rising[1].name:find "^lr_y={0.025..1}#" and rising[1].reduction == "40 of 90 epochs")
expect(arms_of [[base = { lambda_b = 1, readout = "settle", layers = "fc8 fc10" },
  test = { lr_y = by_layer(function(l) return l end) }]], "lr_y", "{1,2}")
refused("for 2 of 4 it returned nil", "base = { beta_r = by_layer(function(l) return ({ 1 })[l] end) }")
refused("write by_layer(function", "base = { beta_r = by_layer { 1, 2 } }")

-- Arms that differ only in a setting without effect have the same runs, and the first keeps its ids.
local idle = arms_of "arms = grid { sgd_momentum = { 0.5, 0.9 }, optimizer = { 'adam', 'sgd' } }"
assert(idle[2].duplicate_of == idle[1]
  and tables.show(idle[2].ineffective) == "{sgd_momentum}" and not idle[4].duplicate_of)
assert(ids { idle[2] } == ids(arms_of "base = { sgd_momentum = 0.5, optimizer = 'adam' }"))
expect(idle, "sgd_momentum", "0.5; 0.9; 0.5; 0.9")
local longer = arms_of "arms = { { sgd_momentum = 0.5 }, { sgd_momentum = 0.9, seeds = 2 } }"
assert(longer[2].runs[2].id == arms_of "base = { sgd_momentum = 0.5, seed = 2 }"[1].runs[1].id)
local unread = arms_of "test = grid { lr_y = { 0.3, 0.4 } }"
assert(unread[2].duplicate_of == unread[1] and not unread[1].runs[1].test_id)
assert(not arms_of "metrics = { m = function() end }, test = grid { lr_y = { 0.3, 0.4 } }"[2].duplicate_of)
assert(not arms_of "base = { readout = 'settle', lambda_b = 1 }, test = grid { lr_y = { 0.3, 0.4 } }"[2].duplicate_of)
local timed = arms_of "arms = grid { threads = { 1, 2 } }"
assert(timed[2].runs[1].speed == "threads-2" and not timed[2].duplicate_of and not idle[2].runs[1].speed)

-- What the runs will hold is known beforehand.
local function measured(arm)
  return " " .. table.concat(tables.map(planned.measures(arm), function(measure)
    return measure.split .. ":" .. measure.metric .. (measure.layer or "")
  end), " ") .. " "
end
assert(measured(rules[1]):find " test:psnr5 " and not measured(rules[3]):find "psnr")
assert(planned.draws(rules[1]).reconstructions and not planned.draws(rules[3]).reconstructions)
local own = measured(arms_of "metrics = { whole = function(run) end, each = function(run, l) end }"[1])
assert(own:find " test:whole " and own:find " test:each5 " and not own:find "each1" and not own:find "validation")
refused("measures 'psnr' itself", "metrics = { psnr = function() end }")

-- Only near spellings are suggested, and pasted characters are named.
assert(not refused("'require' is not defined. If", "base = require 'x'"):find "did you mean")
refused("join was given no arm", "arms = join({}, {})")
refused("test.lua:2: '“' (U+201C) is a curly quote", "title = 'a – b', -- ‘x’\n base = preset “tuned/fcn-mnist”")
refused("U+201D", 'base = preset "tuned/fcn-mnist”\n')
refused("U+2212", "base = { input_mean = −1 }")
refused("U+2212", "base = { lr_w = 1e−3 }")
refused("U+00A0", "base =\u{A0}{}")
refused("U+00A0", "base = { layers = 'fc8\u{A0}fc10' }")
refused("U+2013", "base = preset 'tuned/fcn–mnist'")
refused("'λ' (U+03BB) can stand only in a string", "base = { λ = 1 }")
refused("not UTF-8", "base = preset \x93tuned\x94")

-- A rule's own settings may change at test time, where its row says so.
local cycled = arms_of "base = preset 'pcn/cnn-mnist', test = grid { cycles = { 0, 1, 3 } }"
expect(cycled, "cycles", "0; 1; 3")
assert(cycled[1].runs[1].id == cycled[3].runs[1].id and cycled[1].runs[1].test_id ~= cycled[3].runs[1].test_id)
