#!/usr/bin/env bash
# The store: what is shared, what is new, and what a clone without weights or data can do.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

write_study first 'seeds = 2, arms = grid { lr_w = { 0.01, 0.3 } }, test = grid { noise = { 0, 0.2 } },
  report = { summary {}, reconstructions { where = { lr_w = 0.01 } } }'
dbpc run first.lua --only 'lr_w=0.0*|nobody'
equal "$(stored_runs results)" 2
has out "lr_w=0.3, tested: noise=0 (seed 1)"
dbpc run first.lua
has err "2 runs to train, 2 stored"

# Another study, with the same values spelt differently and one more seed.
write_study second 'seeds = 3, arms = { { name = "same", lr_w = 0.1 * 3, batch = 20 / 2, shuffle = true } }, report = {}'
dbpc run second.lua threads=2
has err "1 run to train, 2 stored"

# The data counts by its content, not its place.
cp -r tiny moved
dbpc run second.lua data=moved --dry-run
has out "3 stored"
printf '\x7f' | dd of=moved/train-images-idx3-ubyte bs=1 seek=20 conv=notrunc status=none
dbpc run second.lua data=moved --dry-run
has out "0 stored"

# report remembers the command line.
dbpc run second.lua epochs=1
dbpc report second.lua
equal "$(cell results/second/summary.csv epochs metric=accuracy split=test)" 1
has results/second/summary.csv "1 of 2 epochs"

# What git would keep of these results is enough for a report, even with the data gone.
git init -q clone
cp "$source_dir/.gitignore" first.lua tiny.lua clone
mkdir clone/results
cp -r results clone/results/full
git -C clone add --all
git -C clone clean -qfdX
equal "$(find clone -name '*.safetensors' -o -name reconstructions.csv | wc -l)" 0
rm clone/results/full/first/*.png
dbpc report clone/first.lua --results clone/results/full
same results/first/summary.csv clone/results/full/first/summary.csv
is_file clone/results/full/first/reconstructions-lr_w-0.01-tested-noise-0.png
! grep -rlF "$scratch" results || fail "stored results hold an absolute path"

# A new condition needs the weights again, and leaves the stored run as it was.
cp -r tiny clone
dbpc run clone/first.lua --results clone/results/full
lacks err epoch
sed -i 's/0, 0.2/0, 0.2, 0.4/' first.lua clone/first.lua
dbpc run clone/first.lua --results clone/results/full
has err "weights were not kept"
equal "$(git -C clone diff --name-only -- results/full/runs-v1)" ""
dbpc run first.lua
lacks err "epoch"
same results/first/summary.csv clone/results/full/first/summary.csv

# A damaged file is never read as a result.
run=results/$(cell results/first/runs.csv run seed=1 split=test metric=accuracy "arm=lr_w=0.01, tested: noise=0")
for file in "$run/metrics.csv" "$(find "$run" -name 'test-????????????????.csv' | head -n 1)"; do
    cp "$file" whole
    for cut in "-c -3" "-n -1" "-n 1"; do
        # shellcheck disable=SC2086
        head $cut whole >"$file"
        refuses "$file is damaged" report first.lua
    done
    cp whole "$file"
done
sed -i 's/"id": "./"id": "z/' "$run/run.json"
refuses "holds another run" report first.lua
