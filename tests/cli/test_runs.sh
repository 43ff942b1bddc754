#!/usr/bin/env bash
# dbpc runs: listing, comparing, exporting and pruning the store.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

refuses "holds no runs" runs
mkdir -p project/studies
mv tiny tiny.lua project
cat >project/studies/main.lua <<'LUA'
local base = include "../tiny.lua"
base.data = "../tiny"
return study { base = base, seeds = 2, arms = grid { lr_w = { 0.01, 0.02 } }, test = grid { noise = { 0, 0.2 } },
  report = { summary {} } }
LUA
cd project
dbpc run studies/main.lua scale=full
name_of() { basename "$(cell "results/$1/runs.csv" run seed=1 split=test metric=accuracy "arm=$2")"; }
slow=$(name_of main "lr_w=0.01, tested: noise=0") fast=$(name_of main "lr_w=0.02, tested: noise=0")

dbpc runs
accuracy=$(printf %.2f "$(cell "results/runs-v1/$slow/metrics.csv" value epoch=2 split=test metric=accuracy)")
grep -qE "^$slow +main +lr_w=0.01.* 1 +20[0-9-]{8} [0-9:]{5} +(done|collapsed) +2/2 +$accuracy\$" out || fail "no such row"
dbpc runs --only '=0.02'
has out "2 runs in results"
lacks out "$slow"

dbpc runs diff "${slow:0:8}" "results/runs-v1/$fast"
grep -qE '^lr_w +0.01 +0.02$' out || fail "the setting is not shown"
lacks out batch
has out "test psnr:2"
refuses "neither a run's folder nor" runs diff "$slow" nothing
refuses "usage: dbpc runs diff" runs diff "$slow"
refuses "usage: dbpc runs list" runs --delete
refuses "did you mean 'prune'" runs prnue

# An export has the scripts and the runs, and makes the same report with no data.
dbpc runs export studies/main.lua --out ../shared
equal "$(find ../shared -name '*.safetensors' -o -name '*ubyte' -o -name '*partial*' | wc -l)" 0
same results/main/table.md ../shared/results/main/table.md
(cd ../shared && rm results/main/*.csv && dbpc report studies/main.lua)
same results/main/summary.csv ../shared/results/main/summary.csv
refuses "needs a new folder" runs export studies/main.lua --out ../shared
dbpc runs export studies/main.lua scale=full seeds=1 --weights --out ../heavy
equal "$(find ../heavy -name weights.safetensors | wc -l)" 2
refuses "holds no run of" runs export studies/main.lua epochs=7 --out ../empty
is_absent ../empty

cp "$source_dir/experiments/rules/dbpc.lua" mine.lua
write_study ruled 'arms = { { rule = "mine.lua" } }, report = {}'
dbpc run ruled.lua
dbpc runs export ruled.lua --out ../ruled
is_file ../ruled/results/runs-v1/*/rule.lua
(cd ../ruled && dbpc report ruled.lua && lacks out Missing)

# An edit of the rule is all that tells two runs apart.
unedited=$(dirname results/runs-v1/*/rule.lua)
sed -i '1a local _ = 2 * 3' mine.lua
dbpc run ruled.lua
dbpc runs diff "$unedited" "results/$(cell results/ruled/runs.csv run split=test metric=accuracy)"
grep -qE '^rule.lua, from line 2 .* local _ = 2 \* 3$' out || fail "the edit is not shown"
rm -r "$unedited"

# A run that a study opens, and weights that it starts from, are exported. Pruning keeps them, even behind a link.
write_study teacher 'arms = grid { batch = { 7, 8 } }, report = {}'
dbpc run teacher.lua
ln -s "results/runs-v1/$(name_of teacher batch=7)" taught
start=results/runs-v1/$(name_of teacher batch=8)/weights.safetensors
rm -r results/teacher
cat >pupil.lua <<LUA
local guesses = open("taught"):guesses()
return study { base = include "tiny.lua", arms = { { init_from = "$start" } },
  metrics = { agreement = function(run) return run:guesses():eq(guesses):mean() end }, report = { summary {} } }
LUA
dbpc run pupil.lua
dbpc runs prune --delete
has out "Nothing to prune"
dbpc runs export pupil.lua --out ../pupil
same "$start" "../pupil/$start"
(cd ../pupil && dbpc report pupil.lua && lacks out Missing)
same results/pupil/summary.csv ../pupil/results/pupil/summary.csv
mv pupil.lua pupil.away
dbpc runs prune --delete
has out "Nothing to prune"

# An export has the files that a script reads. A file of the user's in a run's folder is not passed on.
echo 0.02 >studies/rate.txt
write_study reader 'arms = { { lr_w = io.open("studies/rate.txt"):read "n" } }, report = {}'
dbpc run reader.lua
echo mine >"results/runs-v1/$fast/private.csv"
dbpc runs export reader.lua --out ../reader
(cd ../reader && dbpc report reader.lua && lacks out Missing)
is_absent "../reader/results/runs-v1/$fast/private.csv"

# In use: the trials of a tune, a displaced report, a study that was stopped, and the weights that one starts from.
echo 'return tune { base = include "tiny.lua", arms = grid { lr_w = { 0.03, 0.04 } }, validation = 8, report = {} }' >search.lua
dbpc run search.lua
dbpc run studies/main.lua seeds=1 epochs=1
write_study stopped 'arms = { { name = "long", epochs = 100000 } }'
interrupt TERM epoch run stopped.lua
write_study dropped 'arms = grid { batch = { 3, 4, 5, 6 } }, report = {}'
dbpc run dropped.lua
parent=$(name_of dropped batch=3) annotated=$(name_of dropped batch=4) damaged=$(name_of dropped batch=5)
unused=$(name_of dropped batch=6)
write_study child "arms = { { name = 'on', init_from = 'results/runs-v1/$parent/weights.safetensors' } }, report = {}"
dbpc run child.lua
dbpc runs prune --delete
has out "Nothing to prune"

# A study's file counts as it now is, though it was last run with fewer arms.
cp dropped.lua whole.lua
write_study dropped 'arms = grid { batch = { 3 } }, report = {}'
dbpc run dropped.lua
dbpc runs prune
has out "$unused"
mv whole.lua dropped.lua
dbpc runs prune --delete
has out "Nothing to prune"
echo "half an edit" >>dropped.lua
refuses "results/dropped may need further runs" runs prune --delete

# In doubt: a run with a file of the user's, a damaged one, and one that is training.
rm -r results/dropped
echo mine >"results/runs-v1/$annotated/analysis.csv"
truncate -s 20 "results/runs-v1/$damaged/run.json"
"$DBPC" train tiny.lua epochs=100000 --out results/runs-v1/0123456789abcdef >/dev/null 2>training &
wait_until grep -q epoch training
dbpc runs
grep -qE "^$damaged .* damaged" out || fail "the damaged run is not listed"
grep -qE "^0123456789abcdef .* training" out || fail "the busy run is not listed"
count=$(stored_runs results)
dbpc runs prune
has out "$unused"
has out "Nothing was deleted"
equal "$(stored_runs results)" "$count"
dbpc runs prune --delete
is_absent "results/runs-v1/$unused"
equal "$(stored_runs results)" $((count - 1))

# A study whose record cannot be read might use any run, and so might those that share a linked store.
echo damaged >results/child/study.json
refuses study.json runs prune --delete
mkdir linked
ln -s ../results/runs-v1 linked
refuses "is a link" runs prune --delete --results linked
