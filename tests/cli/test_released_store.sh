#!/usr/bin/env bash
# What version 0.1.0 wrote still works. The folder `released` is its output, and must never be written again.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

easy_data
cp -r "$source_dir"/tests/cli/released/* .
accuracies() { cell "$1/summary.csv" mean split=test metric=accuracy | xargs; }
before=$(accuracies results/old)
checksums results/runs-v1/{564b,a15f}* >finished

dbpc runs
has out "3 runs in results"
grep -qE '^605ea6142371ac6a +old +halfway.* unfinished +3/6 +98.00' out || fail "the unfinished run is not listed"
dbpc runs prune --delete
has out "Nothing to prune"

# Its report is not taken for that of another file.
cp -r results elsewhere
mkdir other
echo 'return study { base = include "../easy.lua", arms = { { data = "../easy", lr_w = 0.02 } }, report = {} }' >other/old.lua
dbpc run other/old.lua scale=full --results elsewhere
same results/old/table.tex elsewhere/old/others/full-*/table.tex

mv easy hidden
dbpc report old.lua
equal "$(accuracies results/old)" "$before"
mv hidden easy

# The checkpoint goes on to where 0.1.0 itself arrived.
dbpc run old.lua scale=full
has err "1 run to train, 2 stored"
lacks err "epoch 3/6"
has err "epoch 4/6"
psnr=$(cell results/old/summary.csv mean metric=psnr layer=2 "arm=halfway, tested: noise=0")
awk "BEGIN { exit !(($psnr - 16.50492) ^ 2 < 1e-4) }" || fail "the resumed run scores $psnr dB"
unchanged finished
is_absent results/old/others

dbpc regress checked.lua
lacks err "have changed"
exits 1 regress checked.lua lr_w=0

# A figure that 0.1.0 did not have is made from the stored weights.
sed -i 's/summary {}/confusion { where = "done, tested: noise=0.2" }/' old.lua
dbpc run old.lua scale=full
lacks err epoch
is_file results/old/confusion*.png
dbpc run old.lua scale=full
lacks err "to train"
