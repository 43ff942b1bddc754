#!/usr/bin/env bash
# However a sweep is disturbed or divided, its summary is the same.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

write_study sweep 'seeds = 2, quick = { epochs = 12 }, arms = grid { iterations = { 2, 5 }, lambda_b = { 0, 0.1 } },
  test = grid { noise = { 0, 0.3 } }, report = {}'
agrees() {
    same calm/sweep/summary.csv "$1/sweep/summary.csv"
    same calm/sweep/runs.csv "$1/sweep/runs.csv"
}

dbpc run sweep.lua --results calm --dry-run
has out "8 runs: 0 stored, 8 to train"
has out "Estimated time"
is_absent calm
dbpc run sweep.lua --results calm
equal "$(stored_runs calm)" 8
equal "$(cell calm/sweep/summary.csv seeds metric=accuracy split=test | sort | uniq -c | xargs)" "8 2"

dbpc run sweep.lua --results calm
lacks err epoch
dbpc run sweep.lua --results calm --dry-run
has out "8 stored, 0 to train"

interrupt KILL "[2/8]" run sweep.lua --results killed --jobs 1
dbpc report sweep.lua --results killed
interrupt KILL "[2/" run sweep.lua --results killed --jobs 2
dbpc run sweep.lua --results killed
agrees killed

dbpc run sweep.lua --results shards --shard 3/3
equal "$(stored_runs shards)" 2
dbpc report sweep.lua --results shards
has out "Missing or unfinished: 12 of 16 runs"
dbpc run sweep.lua --results shards --shard 1/3
dbpc run sweep.lua --results shards --shard 2/3
agrees shards

dbpc run sweep.lua --results jobs --jobs 2
agrees jobs

"$DBPC" run sweep.lua --results shared >other.out 2>other.err &
dbpc run sweep.lua --results shared
wait $! || fail "the other process failed: $(cat other.err)"
agrees shared
equal "$(cat err other.err | grep -c 'epoch 12/12')" 8

# A file can be no larger than this, as on a full disk.
(ulimit -f 8 && exits 1 run sweep.lua --results full)
has err "cannot write"
dbpc run sweep.lua --results full
agrees full

# Stopping a study stops its workers at a checkpoint; killing it outright does too.
for signal in TERM KILL; do
    interrupt "$signal" "epoch" run sweep.lua epochs=100000 --results "$signal" --jobs 2
    no_lock() { [[ -z $(find "$signal" -name .lock) ]]; }
    wait_until no_lock
    has err "repeat the command"
done
