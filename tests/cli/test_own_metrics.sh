#!/usr/bin/env bash
# A stored value of a study's own metric is always the one that an empty store would give.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

# metric BEFORE FUNCTION [FIELDS]
metric() {
    printf '%s\nreturn study { base = include "tiny.lua", report = {}, %s\n  metrics = { m = %s } }\n' \
        "$1" "${3:-}" "$2" >own.lua
}
value() { cell "${1:-results}/own/summary.csv" mean metric=m; }

# follows BEFORE FUNCTION OLD NEW: putting NEW for OLD changes the value to that of an empty store.
follows() {
    metric "$1" "$2"
    dbpc run own.lua
    local old
    old=$(value)
    metric "${1/"$3"/"$4"}" "${2/"$3"/"$4"}"
    dbpc run own.lua
    rm -rf fresh
    dbpc run own.lua --results fresh
    equal "$(value)" "$(value fresh)"
    [[ $(value) != "$old" ]] || fail "$4 made no difference"
}

dbpc train tiny.lua --out one
dbpc train tiny.lua seed=2 --out two
follows 'local w = open("one"):weights(1)' 'function(run) return (run:weights(1) - w):std() end' one two
follows 'local other = open "one"' 'function() return other:weights(1):std() end' one two
follows 'local t = setmetatable({}, { __index = { k = 11 } })' 'function() return t.k end' 11 12
follows 'local f = { function() return 1 end, function() return 2 end }' 'f[1]' 'f[1]' 'f[2]'
echo 5 >limit
follows 'local k = io.open("limit"):read "n"' 'function() return k end' ':read "n"' ':seek "end"'

metric '' 'function() return io.open("limit"):read "n" end'
refuses "it reads limit" run own.lua
metric 'local file = io.open "limit"' 'function() return file:read "n" end'
refuses "open for reading" run own.lua
metric '' 'function() return open("one"):weights(1):std() end'
refuses "it reads one" run own.lua
metric '' 'function() return #os.getenv "HOME" end'
refuses "it reads the environment" run own.lua
metric 'local first' 'function(run) first = first or run:weights(1) return first:std() end'
refuses "it changes what 'first' holds" run own.lua
metric 'seen = {}' 'function() seen[#seen + 1] = 1 return #seen end'
refuses "it changes what 'seen' holds" run own.lua

# Random numbers do not depend on how many epochs the process has measured.
metric '' 'function() return math.random() end'
dbpc run own.lua
dbpc run own.lua --results calm
equal "$(value)" "$(value calm)"

# A metric sees what the run has measured, under a condition too, and what cannot be there is refused in time.
metric '' 'function(run) return run:metric(run:split(), "accuracy") end' 'test = { noise = 1 },'
dbpc run own.lua validation=8
equal "$(cell results/own/summary.csv split metric=m | xargs)" "test validation"
equal "$(value | xargs printf %.3f,)" "$(cell results/own/summary.csv mean metric=accuracy | xargs printf %.3f,)"
metric '' 'function(run) return run:metric("train", "loss") end' 'test = { noise = 1 },'
refuses "does not measure 'loss' on the train split under a test-time condition" run own.lua --dry-run

# The rehearsal needs no GPU, and says when it cannot take place.
metric '' 'function(run) return run:activities(9):mean() end'
refuses "there is no layer 9" run own.lua device=cuda:63 --dry-run
DBPC_DATA=$PWD/no-data DBPC_OFFLINE=1 dbpc run own.lua data=mnist --dry-run
has err "could not be tried here"

metric '' '{ compute = function() return 1 end, better = "less" }'
refuses "needs 'better' to be" run own.lua

# A metric that is named like a built-in one takes its place, and has none of its layers, floors or direction.
write_study namesake 'arms = grid { lr_w = { 0.01, 0.02 } }, report = { summary { metrics = { "mse" } } },
  metrics = { mse = function(run) return run:settings().lr_w end }'
dbpc run namesake.lua
equal "$(cell results/namesake/summary.csv mean metric=mse | xargs)" "0.01 0.02"
lacks results/namesake/table.csv black
lacks results/namesake/table.md '**0'
sed 's/return study {/return tune { validation = 8, seeds = 0, score = "mse",/' namesake.lua >search.lua
dbpc run search.lua
equal "$(cell results/search/tuning.csv arm note=winner)" lr_w=0.02
has results/search/tuning.md 0.0200

# A memory has no held-out split on which to try a metric.
metric '' 'function() return 1 end'
dbpc run own.lua skip=test recall=4 missing=0.5
