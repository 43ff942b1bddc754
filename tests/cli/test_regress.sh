#!/usr/bin/env bash
# dbpc regress: bands come from the seeds, a check always trains afresh, and no check is one that cannot fail.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

easy_data
banded() {
    echo "return study { base = include 'easy.lua', seeds = 2, arms = { { name = '=plain', ${2:-} } }, bands = { $1 } }" >mine.lua
}

banded 'seeds = 6, metrics = { "accuracy", "psnr:2" }'
refuses "--update makes it" regress mine.lua
dbpc regress mine.lua --update
equal "$(cell mine.bands.csv seeds | xargs)" "6 6"
dbpc runs prune
has out "Nothing to prune"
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
exits 1 regress mine.lua optimizer=sgd lr_w=1e6 activation=linear
has err "2 of 2 runs diverged"
refuses "at scale=full" regress mine.lua scale=full

# A metric with no band, or a layer of one.
banded 'metrics = { "accuracy", "correlation" }'
refuses "no band for 'correlation'" regress mine.lua
for fields in 'metrics = { "accuracy", "psnr" }' ''; do
    banded "$fields"
    exits 1 regress mine.lua
    has err "psnr:3 has no band"
done
banded 'metrics = {}'
refuses "nothing would be checked" regress mine.lua

# What --update refuses leaves the file as it was.
cp mine.bands.csv good.csv
not_updated() {
    exits 1 regress mine.lua --update "${@:2}"
    has err "$1"
    same good.csv mine.bands.csv
}
banded 'seeds = 6, width = 60'
not_updated "reaches down towards chance (25)"
has err "To narrow it"
banded 'seeds = 6'
not_updated "no better than chance" lr_w=0 activation=linear seeds=4
not_updated collapsed input_mean=100 output=relu lr_w=10
banded 'seeds = 6, metrics = { "psnr_black" }'
not_updated "no better than the score of an all-black image"
banded 'seeds = 1, metrics = { "psnr" }'
not_updated "one seed gives no band"
banded 'seeds = 4, width = 1, metrics = { "loss" }'
not_updated "no better than chance" lr_w=0 activation=linear
banded 'width = 0 / 0'
refuses "bands.width" regress mine.lua --update

# Always guessing the commonest class is no learning, however well it scores.
cp -r easy lopsided
awk -F, '$1 == 0 || NR % 100 < 4' easy/test.csv >lopsided/test.csv
banded 'seeds = 6, metrics = { "accuracy" }' 'data = "lopsided"'
not_updated "chance (89.29)"

# Five guesses among twelve classes are often right.
mkdir dozen
for split in train test; do awk -F, -v OFS=, '{ $1 = (NR - 1) % 12; print }' easy/test.csv | head -n 192 >dozen/$split.csv; done
banded 'metrics = { "accuracy_top5" }' 'data = "dozen", layers = "fc8 fc12", epochs = 1'
not_updated "no better than chance (41.67)" lr_w=0

# A band that is too wide, as earlier versions wrote them, still passes a sound network and no other.
banded 'metrics = { "accuracy" }'
wide() { printf 'scale,arm,metric,layer,seeds,mean,sd,run\nquick,%s,%s,3,%s,40,0\n' "'=plain" "$1" "$2" >mine.bands.csv; }
wide accuracy, 90
dbpc regress mine.lua
exits 1 regress mine.lua lr_w=0
wide accuracy, 26
exits 1 regress mine.lua
has err "cannot fail"
banded 'metrics = { "loss" }'
wide loss, 0.1
dbpc regress mine.lua
exits 1 regress mine.lua epochs=1
wide loss, 0.7
exits 1 regress mine.lua lr_w=0 activation=linear
has err "no better than chance"
banded 'metrics = { "cost" }'
sed -i 's|seeds = 2,|& metrics = { cost = { better = "low", compute = function() return 2 end } },|' mine.lua
wide cost, 1
exits 1 regress mine.lua
has err "cost is 2.0000, and its band is 0.5000 to 1.5000"
banded 'metrics = { "flaky" }'
sed -i 's|seeds = 2,|& metrics = { flaky = function(run) return 1 / (run:settings().seed - 1) end },|' mine.lua
wide flaky, 1
exits 1 regress mine.lua
has err "not measured in every run"

# Every unit is dead, so the runs collapse, at a value that is within the band.
banded 'metrics = { "psnr:2" }'
wide psnr,2 7.3
exits 1 regress mine.lua input_mean=100 output=relu lr_w=10
has err collapsed

# The files as a spreadsheet saves them: a byte order mark, semicolons, decimal commas and an empty last row.
banded 'seeds = 6, metrics = { "accuracy", "psnr:2" }'
dbpc regress mine.lua --update
dbpc regress mine.lua
mv out clean
for file in mine.bands.csv mine.steps.csv; do
    sed -i -E "s/,/;/g; s/([0-9])\.([0-9])/\1,\2/g; s/'=/=/; s/\$/\r/; 1s/^/\xEF\xBB\xBF/" $file
    printf ';;;;;;;\r\n' >>$file
done
dbpc regress mine.lua
same clean out
sed -i '3s/,/./' mine.bands.csv
refuses "row 3 has" regress mine.lua
