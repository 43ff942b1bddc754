#!/usr/bin/env bash
# Processes that share a store, and the cores of a machine.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

write_study sweep 'seeds = 2, quick = { epochs = 10 }, arms = grid { iterations = { 2, 5, 7 } }, report = {}'
dbpc run sweep.lua --results calm --jobs 1
grep -qE '^\[1/6\].* epoch 2/10 .* left, [0-9:]+ in all$' err || fail "the study's time is not shown"
! grep -q '^\[6/6\].* in all' err || fail "the last run has others after it"

# Hosts that do not see one another's locks still train each run once.
cc -D_GNU_SOURCE -shared -fPIC -o no_locks.so "$source_dir/tests/cli/no_locks.c"
on() { HOST=$1 LD_PRELOAD=$PWD/no_locks.so ASAN_OPTIONS=verify_asan_link_order=0 "$DBPC" "${@:2}"; }
hosts=()
for host in a b c; do
    on $host run sweep.lua --results shared >$host.out 2>$host.err &
    hosts+=($!)
done
for host in "${hosts[@]}"; do wait "$host" || fail "a host failed: $(tail -n 3 ./?.err)"; done
same calm/sweep/summary.csv shared/sweep/summary.csv
equal "$(cat ./?.err | grep -c 'epoch 10/10')" 6

# Two commands may choose one run before either has locked it. The loser takes another, and does not wait.
cc -D_GNU_SOURCE -shared -fPIC -o late_rival.so "$source_dir/tests/cli/late_rival.c"
write_study pair 'seeds = 2, report = {}'
LD_PRELOAD=$PWD/late_rival.so ASAN_OPTIONS=verify_asan_link_order=0 "$DBPC" run pair.lua --results pair --jobs 1 >out 2>err &
wait_until grep -q 'epoch 2/2' err
lacks err "seed 1"
rm "$(grep -l rival pair/runs-v1/*/.lock)"
wait $! || fail "the study failed"
has err "[2/2] base, seed 1"

# The lock of a killed process ends at once on its own host, and elsewhere when it has long been silent.
write_study one 'report = {}'
dbpc run one.lua
run=$(echo results/runs-v1/*)
true &
wait $!
is_training() { on "$1" runs | grep -c training || true; }
printf '%s a' $! >"$run/.lock"
equal "$(is_training a),$(is_training b)" 0,1
touch -d '-2 minutes' "$run/.lock"
equal "$(is_training b)" 0
on b train tiny.lua --out "$run" >out 2>err || fail "a silent lock was not taken over"
is_absent "$run/.lock"

# A live one never stays silent.
"$DBPC" train tiny.lua epochs=100000 --out long >/dev/null 2>long.err &
wait_until grep -q epoch long.err
refuses_busy() { "$@" train tiny.lua epochs=100000 --out long 2>err && fail "two processes in one folder"; has err "another process"; }
refuses_busy "$DBPC"
refuses_busy on elsewhere
kill $!

# --jobs shares out the cores that Slurm allows, and wastes none.
threads_in() { sed -n 's/^ "threads": \([0-9]*\).*/\1/p' "$1"/runs-v1/*/run.json | sort | xargs; }
sed -i 's/, threads = 1//' tiny.lua
SLURM_CPUS_PER_TASK=2 dbpc run one.lua seeds=2 --jobs 2 --results halves
[[ $(threads_in halves) == "1 "[12] ]] || fail "two jobs had the threads $(threads_in halves)"

# With no flags, each core has a run. The last run takes over the idle core, and no value changes by that.
if (($(nproc) > 1)); then
    write_study uneven 'arms = grid { epochs = { 1, 100000 } }, report = {}'
    SLURM_CPUS_PER_TASK=2 "$DBPC" run uneven.lua --results grown >/dev/null 2>grown.err &
    has_grown() { sed -n '/goes on with 2 threads/,$p' grown.err | grep -q 'epoch [0-9]*/100000'; }
    wait_until has_grown
    kill $!
    wait $! || true
    grown=$(dirname "$(grep -l '"epochs": 100000' grown/runs-v1/*/run.json)")
    epochs=$(sed -n 's/^ "epochs_done": \([0-9]*\).*/\1/p' "$grown/run.json")
    equal "$(threads_in grown)" "1 2"
    dbpc train tiny.lua epochs=$((epochs + 1)) --out whole
    equal "$(grep -c . "$grown/metrics.csv")" "$(grep -cxFf "$grown/metrics.csv" whole/metrics.csv)"
fi

# Unless --jobs says otherwise, a run that measures its own time has every core that a single run would have.
SLURM_CPUS_PER_TASK=2 dbpc run one.lua probes=cost --results alone
SLURM_CPUS_PER_TASK=2 dbpc run one.lua probes=cost seeds=2 --results turns
equal "$(threads_in turns)" "$(threads_in alone) $(threads_in alone)"

# Arms that time a thread count are runs of their own, with the machine to themselves.
write_study timed 'arms = grid { threads = { 1, 2, 3 } }, report = {}'
dbpc run timed.lua probes=cost --jobs 3 --results timed
has err "take turns"
lacks out "no effect"
equal "$(cell timed/timed/runs.csv run metric=seconds | sort -u | wc -l)" 3
equal "$(sed -n 's/^  "threads": \([0-9]*\).*/\1/p' timed/runs-v1/*/run.json | xargs)" "1 2 3"

# A worker keeps its data between runs, but only while they ask for the same.
write_study inputs 'seeds = 2, arms = grid { data_invert = { false, true } }, report = {}'
dbpc run inputs.lua --results inputs
equal "$(grep -h data_hash inputs/runs-v1/*/run.json | sort | uniq -c | awk '{ print $1 }' | xargs)" "2 2"
