#!/usr/bin/env bash
# What the release 381f74e wrote still works: a rule in Lua, an own metric, a tune, a report in `others`, a
# checkpoint and bands. The folder `released_later` is its output, and must never be written again.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

easy_data
cp -r "$source_dir"/tests/cli/released_later/* .
means() { for metric in accuracy silent; do cell "$1/summary.csv" mean split=test metric=$metric; done | xargs; }
near() { awk "BEGIN { exit !(($1 - $2) ^ 2 < 1e-6) }" || fail "got $1, not $2"; }
aside=$(echo results/later/others/*)
before=$(means results/later) before_aside=$(means "$aside")
checksums results/runs-v1/{3b99,8ab2,a15f,7366,a3d8}* >stored

dbpc runs
has out "6 runs in results"
grep -qE '^bc9bbca490a1a2f1 +later +halfway.* unfinished +3/6 +99.50' out || fail "the unfinished run is not listed"
dbpc runs prune --delete
has out "Nothing to prune"

# Reports need no data, give the same numbers, and know their own files.
mv easy hidden
dbpc report later.lua
equal "$(means results/later)" "$before"
dbpc report later.lua scale=full epochs=1
has out "are in $aside"
equal "$(means "$aside")" "$before_aside"
dbpc report search.lua
equal "$(cell results/search/summary.csv mean split=test metric=accuracy arm=lr_w=0.01)" 99.5
equal "$(find results -name '*.dbpc.*')" ""
mv hidden easy

dbpc run search.lua scale=full
lacks err epoch

# The checkpoint of the Lua rule goes on to where that release itself arrived, even with a new comment.
cp mine.lua first.lua
echo "-- a remark" >>mine.lua
dbpc run later.lua scale=full
has err "1 run to train, 2 stored"
lacks err "epoch 3/6"
has err "epoch 4/6"
resumed() { cell results/later/summary.csv mean split=test "metric=$1" "arm=halfway, tested: noise=$2"; }
near "$(resumed loss 0)" 0.079116
near "$(resumed loss 0.2)" 0.140845
near "$(resumed silent 0)" 37.5
unchanged stored
equal "$(stored_runs results)" 6

# Stored weights open, for a further test-time condition and for `eval`.
sed -i 's/0, 0.2/0, 0.2, 0.4/' later.lua
dbpc run later.lua scale=full
lacks err epoch
dbpc eval results/runs-v1/a3d86cd5cb9bee3f
has out 100

mv first.lua mine.lua
dbpc run later.lua scale=full
lacks err "to train"
dbpc regress banded.lua
lacks err "have changed"
exits 1 regress banded.lua lr_w=0

# Trials of the released searches tested on MNIST's first 32 images. They are found, and a new trial has another id.
sgd=$source_dir/experiments/tuning/tune_sgd.lua
dbpc run "$sgd" scale=full --results "$source_dir/results/full" --dry-run
has out "10 stored, 0 to train"
trial=$(awk '$2 == "stored" { print $1; exit }' out)
dbpc run "$sgd" scale=full --results new --dry-run
lacks out "$trial"
