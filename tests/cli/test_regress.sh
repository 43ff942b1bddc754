#!/usr/bin/env bash
# dbpc regress: bands come from the seeds, and a check always trains afresh.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

write_study mine 'seeds = 2, arms = { { name = "=plain", epochs = 8, batch = 2, lr_w = 0.003, beta_r = 1 } }, bands = { seeds = 6, metrics = { "accuracy", "psnr:2" } }'
refuses "--update makes it" regress mine.lua
dbpc regress mine.lua --update
equal "$(cell mine.bands.csv seeds | xargs)" "6 6"
dbpc run mine.lua seeds=6
lacks err epoch
equal "$(cell mine.bands.csv sd metric=psnr)" "$(cell results/mine/summary.csv sd split=test metric=psnr layer=2)"

for _ in 1 2; do
    dbpc regress mine.lua
    has err "2 runs to train"
done

# Without the reconstruction gradient.
exits 1 regress mine.lua beta_r=0
grep -qE '^=plain: psnr:2 is [0-9.]+, and its band is [0-9.]+ to [0-9.]+$' err || fail "no arm, value and band"
exits 1 regress mine.lua optimizer=sgd lr_w=1e6 activation=linear output=linear
has err "2 of 2 runs diverged"
refuses "at scale=full" regress mine.lua scale=full
