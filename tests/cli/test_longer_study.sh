#!/usr/bin/env bash
# A study trains longer from its stored runs, and stops early by a metric of its own.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

folder() { echo "$1/$(cell "$1/$2/runs.csv" run metric=accuracy split=test | head -n 1)"; }

write_study grow 'metrics = { size = function(run) return run:weights(1):std() end }, report = {}'
dbpc run grow.lua epochs=4
checksums results/runs-v1 >shorter
dbpc run grow.lua epochs=5 --dry-run
has out "from epoch 4"
dbpc run grow.lua epochs=5
has err "epoch 5/5"
lacks err "epoch 3/5"
unchanged shorter
dbpc run grow.lua epochs=5 --results fresh
same fresh/grow/epochs.csv results/grow/epochs.csv
same "$(folder fresh grow)/weights.safetensors" "$(folder results grow)/weights.safetensors"

for epochs in 2 3; do dbpc run grow.lua epochs=$epochs schedule=cosine; done
has err "it cannot go on from the stored run of 2 epochs: with schedule"
find results -name continuation.safetensors -delete
dbpc run grow.lua epochs=6
has err "it has not kept the optimizer's state"

# The weights grow with every epoch, so the smallest are the first epoch's and the largest the last's.
stop_at() {
    write_study stop "arms = { { epochs = 6, patience = 2, validation = 8, stop_on = 'size' } }, report = { curves { y = 'size' } },
      metrics = { size = { $1 compute = function(run) return run:weights(1):std() end } }"
}
stop_at 'better = "low",'
dbpc run stop.lua
equal "$(cell results/stop/epochs.csv epoch metric=size split=validation | xargs)" "1 2 3"
equal "$(cell results/stop/runs.csv value metric=size split=test)" \
    "$(cell results/stop/epochs.csv value metric=size split=test epoch=1)"
dbpc run stop.lua --dry-run
has out "0 to train"
stop_at 'better = "high",'
dbpc run stop.lua
equal "$(cell results/stop/runs.csv value metric=best_epoch)" 6
stop_at ''
refuses "say which end of 'size' is better" run stop.lua

# A long history is written only now and then, and a stop loses none of it.
write_study long 'metrics = { size = function(run) return run:weights(1):std() end }, report = {}'
interrupt TERM "epoch 150/" run long.lua epochs=220
dbpc run long.lua epochs=220
equal "$(cell results/long/epochs.csv epoch metric=size | xargs)" "$(seq 220 | xargs)"

# A trial that goes on from beyond its first rung brings the values of the earlier epochs along.
echo 'return tune { base = include "tiny.lua", validation = 8, rungs = { 1 }, seeds = 0, score = "size", report = {},
  metrics = { size = function(run) return run:weights(1):std() end } }' >search.lua
dbpc run search.lua epochs=4
dbpc run search.lua epochs=5
has err "epoch 5/5"
lacks err "epoch 1/5"
dbpc run search.lua epochs=5 --results fresh
same fresh/search/tuning.csv results/search/tuning.csv
