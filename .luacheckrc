std = "lua54"
max_line_length = 120

-- What a preset or a study is given; docs/studies.md describes each name.
local script = {
  read_globals = {
    "preset", "include", "study", "scale", "grid", "zip", "vary", "search", "range", "log_range", "join", "cross",
    "integer_range", "filter", "tune", "create", "by_layer", "by_epoch", "published", "style", "subscript", "open",
  },
}
for kind in io.popen("ls plots/tables plots/figures"):read("*a"):gmatch "([%w_]+)%.lua" do
  table.insert(script.read_globals, kind)
end
files["experiments"] = script
files["tests"] = script

-- What a rule is given; see docs/rules.md.
local rule = {
  read_globals = {
    "rule", "grad", "detach", "sum", "mean", "largest", "randn", "rand", "abs", "exp", "log", "sqrt", "sign", "tanh",
    "sigmoid", "softplus", "clip", "above", "where", "max", "min",
  },
}
files["baselines"] = rule
files["experiments/rules"] = rule
files["tests/conformance"] = { read_globals = rule.read_globals, max_line_length = false }
files["tests/conformance/rules/oracle.lua"] = { globals = { "rule", "grad" } }

-- What released versions wrote stays as it is.
exclude_files = { "tests/cli/released*" }
