#!/usr/bin/env bash
# A study's own metrics are stored and reported like any other, and scripts read stored weights.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

measured() {
    printf 'local scale_by = %s\nreturn study {\n  base = include "tiny.lua", seeds = 2,\n  metrics = {
      hits = function(run) return scale_by * run:guesses():eq(run:labels()):mean() end,
      silent = function(run, layer) if layer < run:layers() then return run:activities(layer):eq(0):mean() end end,
    },\n  %s\n}\n' "$1" "$2" >own.lua
}
agrees_with_accuracy() {
    paste <(cell results/own/summary.csv mean metric=hits) <(cell results/own/summary.csv mean metric=accuracy split=test) |
        awk -v rows="$1" -v factor="$2" '($1 - factor * $2) ^ 2 > 1e-6 { exit 1 } END { exit NR != rows }' ||
        fail "hits is not $2 times the accuracy"
}

measured 100 'report = { summary { metrics = { "silent:2" } } }'
dbpc run own.lua
agrees_with_accuracy 1 1
equal "$(cell results/own/summary.csv layer metric=silent | xargs)" "2 3"
equal "$(cell results/own/epochs.csv epoch metric=hits seed=1 | xargs)" "1 2"

# Moving a metric keeps its values. Changing what it reads measures the stored weights again, and trains nothing.
sed -i '1i -- a comment' own.lua
dbpc run own.lua --dry-run
has out "0 to train"
measured 200 'report = {}, test = grid { noise = { 0, 1 } }'
dbpc run own.lua
lacks err "epoch "
agrees_with_accuracy 2 2
equal "$(cell results/own/runs.csv value metric=silent layer=2 seed=1 | sort -u | wc -l)" 2
find results -name weights.safetensors -delete
dbpc report own.lua
agrees_with_accuracy 2 2

# An epoch is stored only with its values, so a run that stops between two metrics ends as a calm one does.
cat >shaky.lua <<'LUA'
return study { base = include "tiny.lua", report = {}, metrics = {
  first = function(run) return run:weights(1):std() end,
  second = function(run) return assert(io.open(("log/%.5f"):format(run:weights(1):std()), "w"), "shaken") and 1 end,
} }
LUA
mkdir log
dbpc run shaky.lua epochs=3 --results calm
second_epoch=log/$(printf %.5f "$(cell calm/shaky/epochs.csv value metric=first epoch=2)")
rm "$second_epoch" && mkdir "$second_epoch"
refuses "shaken" run shaky.lua epochs=3 --results shaken
rmdir "$second_epoch"
dbpc run shaky.lua epochs=3 --results shaken
lacks err "epoch 1/3"
same calm/shaky/epochs.csv shaken/shaky/epochs.csv

cat >search.lua <<'LUA'
return tune {
  base = include "tiny.lua", arms = grid { lr_w = { 0.001, 0.02, 0.003 } }, validation = 8, seeds = 0, rungs = { 1 },
  metrics = { size = function(run) return #run:labels() * run:settings().lr_w end }, score = "size",
}
LUA
dbpc run search.lua
equal "$(cell results/search/tuning.csv score_2 note=winner)" 0.16

# A metric that is newer than the runs gets the earlier epochs that a contest or a curve needs, as if it had been there.
for change in 's/#run:labels()/run:weights(1):std()/' 's/std()/max()/'; do
    sed -i "$change" search.lua
    dbpc run search.lua
done
dbpc run search.lua --results fresh
same fresh/search/tuning.csv results/search/tuning.csv
write_study late 'report = {}, test = grid { noise = { 0, 1 } }'
dbpc run late.lua epochs=3
write_study late 'metrics = { m = function(run) return run:weights(1):std() end }, test = grid { noise = { 0, 1 } },
  report = { curves { y = "m", where = { noise = 0 } } }'
dbpc run late.lua epochs=3
dbpc run late.lua epochs=3 --results fresh
same fresh/late/epochs.csv results/late/epochs.csv
dbpc run late.lua epochs=3 --dry-run
has out "0 to train"

write_study slip 'metrics = { m = function(run) return run:activities(9):mean() end }'
refuses "slip.lua:3: there is no layer 9" run slip.lua --dry-run
write_study slip 'arms = grid { rule = { "dbpc", "backprop" } }, metrics = { m = function(r) return r:errors(2):max() end }'
refuses "arm 'rule=backprop', before training" run slip.lua --results unused
is_absent unused
write_study sound 'metrics = { error = function(run) return 100 - run:metric("test", "accuracy") end }, report = {}'
refuses "give yours another name" run sound.lua
# A metric has one id in every process, whatever library it uses.
write_study sound 'metrics = { wrong = function(run) return math.abs(100 - run:metric("test", "accuracy")) end }, report = {}'
for _ in {1..8}; do dbpc run sound.lua --results sound; done
equal "$(find sound -name 'metric-*.json' | wc -l)" 1
write_study slip 'metrics = { m = function(run) return run:labels() end }'
refuses "the metric 'm': it must return a number" run slip.lua
write_study slip 'metrics = { m = function(run) run:epoch() end }'
refuses "can only look" run slip.lua

dbpc train tiny.lua --out first
cat >look.lua <<'LUA'
local run = open "first"
print(("%.4f"):format(run:metric("test", "accuracy")))
print(run:activities(2):sum(), run:activities(2):ne(open("first", { noise = 1 }):activities(2)):max())
run:activities(2):save "hidden.npy"
LUA
dbpc run look.lua
equal "$(head -n 1 out)" "$(printf %.4f "$(cell first/metrics.csv value split=test metric=accuracy epoch=2)")"
python3 - <<'PYTHON' || fail "hidden.npy is not what the script saw"
import array, ast
data = open("hidden.npy", "rb").read()
start = 10 + int.from_bytes(data[8:10], "little")
header, values = ast.literal_eval(data[10:start].decode()), array.array("f", data[start:])
total, differs = map(float, open("out").readlines()[1].split())
assert data[:8] == b"\x93NUMPY\1\0" and start % 64 == 0 and header["descr"] == "<f4" and not header["fortran_order"]
assert header["shape"] == (len(values) / 16, 16) and abs(sum(values) - total) < 1e-6 < total and differs
PYTHON
