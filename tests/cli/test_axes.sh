#!/usr/bin/env bash
# Functions of the settings, arms without effect and starting weights, through the commands.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

# A config and `create` take functions too, and give the run that the plain lists give.
cat >rates.lua <<'LUA'
local settings = include "tiny.lua"
settings.width = 3
settings.layers = function(s) return "fc" .. s.width .. " fc10" end
settings.beta_r = by_epoch(function(epoch) return by_layer(function(l) return l / epoch end) end)
return settings
LUA
dbpc train rates.lua width=7 --out derived
dbpc train tiny.lua "layers=fc7 fc10" "beta_r={{1,2},{0.5,1}}" --out plain
equal "$(grep '"id"' derived/run.json)" "$(grep '"id"' plain/run.json)"
echo 'local run = create(include "rates.lua") while run:epoch() do end run:save "made.safetensors"' >made.lua
dbpc run made.lua width=7
same made.safetensors plain/weights.safetensors
refuses "did you mean 'width'" train rates.lua widht=7 --out slip

# Whichever of two such arms is stored serves both.
write_study one 'arms = grid { sgd_momentum = { 0.9 } }, report = {}'
write_study both 'arms = grid { sgd_momentum = { 0, 0.9 } }, report = { summary {} }'
dbpc run one.lua
dbpc run both.lua
has out "no effect"
equal "$(stored_runs results)" 1

mkdir study
mv plain study/first
cat >study/later.lua <<'LUA'
return study {
  base = { data = "../tiny", layers = "fc7 fc10", epochs = 1, init_from = "first/weights.safetensors" }, report = {},
}
LUA
dbpc run study/later.lua
cp results/later/summary.csv before.csv
rm -r study/first
(cd study && dbpc report later.lua --results ../results && lacks out Missing)
same before.csv results/later/summary.csv

# Depth, width and rule in one grid: backpropagation has no iterations, and trains once.
cat >depths.lua <<'LUA'
return study {
  base = {
    layers = function(s) return s.depth .. "*fc" .. s.width .. " fc10" end,
    beta_r = by_layer(function(l) return 0.2 / l end),
    lr_y = by_epoch(function(epoch) return 0.5 / epoch end),
    data = "tiny", epochs = 2, threads = 1,
  },
  arms = grid { depth = { 1, 3 }, width = { 8 }, rule = { "dbpc", "pc", "backprop" }, iterations = { 2, 5 } },
  report = { summary { name = "pivot", rows = "rule", columns = "depth", where = { iterations = 5 } } },
}
LUA
dbpc run depths.lua --results depths
equal "$(stored_runs depths)" 10
equal "$(cell depths/depths/summary.csv depth rule=backprop iterations= metric=accuracy split=test | xargs)" "1 3"
has depths/depths/pivot.md Backprop

# A rule's path starts at the file that names it, and reports know it as it was written.
mkdir -p lab/parts
cp "$source_dir/experiments/rules/dbpc_l1.lua" lab/parts/mine.lua
echo 'return grid { rule = { "mine.lua", "backprop" }, l1 = { 0, 0.1 } }' >lab/parts/arms.lua
cat >lab/own.lua <<'LUA'
return study {
  base = { data = "../tiny", layers = "fc8 fc10", epochs = 1 },
  arms = join(include "parts/arms.lua", { name = "derived", rule = function() return "parts/mine.lua" end, l1 = 0 }),
  report = { summary { where = { rule = "parts/mine.lua" } } },
}
LUA
dbpc run lab/own.lua --results lab/results
equal "$(stored_runs lab/results)" 3
equal "$(cell lab/results/own/table.csv arm | xargs -d '\n')" "l1=0 rule=parts/mine.lua l1=0.1 rule=parts/mine.lua derived"
