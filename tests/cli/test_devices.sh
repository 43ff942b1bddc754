#!/usr/bin/env bash
# The setting `device`: its errors in any build, and with CUDA, runs and studies that change devices.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

for name in gpu cuda: cuda:x cuda:-1 cuda:1x cuda:12345; do
    refuses "device is cpu, cuda or cuda:N, not '$name'" train tiny.lua "device=$name" --out bad
done
refuses "tf32 needs device = cuda" train tiny.lua precision=tf32 --out bad
refuses "ref needs device = cpu" train tiny.lua device=cuda backend=ref --out bad
write_study seeds 'seeds = 3, report = {}'
if [[ $TEST_DEVICE == cpu ]]; then
    refuses "built without CUDA" train tiny.lua device=cuda --out bad
    refuses "built without CUDA" run seeds.lua device=cuda
    is_absent bad/run.json
    exit
fi
refuses "there is no device cuda:99" train tiny.lua device=cuda:99 --out bad
is_absent bad/run.json

field() { python3 -c 'import json, sys; print(json.load(open(sys.argv[1] + "/run.json"))[sys.argv[2]])' "$@"; }
final_loss() { cell "$1/metrics.csv" value split=test metric=loss | tail -n 1; }
close() { python3 -c 'import sys; a, b = map(float, sys.argv[1:]); sys.exit(abs(a / b - 1) > 0.01)' "$@" || fail "$1 is not near $2"; }

# A checkpoint goes to the GPU and back, and the run keeps its id.
long=(train tiny.lua epochs=150 layers=fc10 lr_w=1e-4)
dbpc "${long[@]}" --out stayed
interrupt TERM "epoch 2/" "${long[@]}" --out moved
interrupt TERM "epoch" "${long[@]}" device=cuda:0 --out moved
[[ $(field moved device) != cpu ]] || fail "run.json does not name the GPU"
dbpc "${long[@]}" --out moved
equal "$(field moved id)" "$(field stayed id)"
equal "$(field moved kernels)" "$(field stayed kernels), cuda, $(field stayed kernels)"
close "$(final_loss moved)" "$(final_loss stayed)"

# Jobs share the GPU, and change no bit. The CPU then finds nothing left to train.
dbpc run seeds.lua device=cuda --jobs 3
dbpc run seeds.lua device=cuda --results alone
for run in results/runs-v1/*; do
    equal "$(field "$run" kernels)" cuda
    same "$run/weights.safetensors" "alone/${run#*/}/weights.safetensors"
done
dbpc run seeds.lua --dry-run
has out "3 stored, 0 to train"

# Reduced precision is another run, whose weights still serve on the CPU.
dbpc train tiny.lua device=cuda precision=tf32 --out rounded
[[ ! -e results/runs-v1/$(field rounded id | cut -c 1-16) ]] || fail "tf32 has float32's id"
dbpc eval rounded

# On a GPU they are measured with the run's precision, under a study's test-time conditions too.
cat >precise.lua <<'LUA'
assert(open("rounded", { device = "cuda" }):settings().precision == "tf32")
assert(open("rounded", { device = "cuda", precision = "float32" }):settings().precision == "float32")
LUA
dbpc run precise.lua
write_study noisy 'test = grid { noise = { 0.5 } }, report = {},
    metrics = { rounded = function(run) return run:settings().precision == "tf32" and 1 or 0 end }'
dbpc run noisy.lua device=cuda precision=tf32 --results reduced
equal "$(cell reduced/noisy*/runs.csv value metric=rounded | sort -u)" 1
