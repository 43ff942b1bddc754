#!/usr/bin/env bash
# tune: poor arms stop early, the winner runs on fresh seeds, and the test set has no say.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

cat >search.lua <<'LUA'
local base = include "tiny.lua"
base.epochs, base.output, base.batch, base.beta_r = 6, "linear", 1, 1
return tune {
  base = base,
  arms = join(grid { lr_w = { 0, 1e-6, 1e-5, 0.003 } }, { name = "wild", optimizer = "sgd", lr_w = 1e6 }),
  validation = 8, rungs = { 2 }, keep = 0.4, seeds = 2,
  score = function(metric) return metric("psnr", 2) end,
  report = {},
}
LUA
dbpc run search.lua --dry-run
has out "after epochs 2, 6"
dbpc run search.lua
table=results/search/tuning.csv
equal "$(cell $table arm note=winner)" lr_w=0.003
equal "$(cell $table arm note=diverged)" wild
equal "$(cell $table score_6 | grep -c .)" 2
equal "$(grep -l '"epochs_done": 2' results/runs-v1/*/run.json | xargs grep -l running | wc -l)" 2
equal "$(grep -l '"seed": 1001' results/runs-v1/*/run.json | wc -l)" 5
equal "$(cell results/search/runs.csv seed split=test metric=accuracy | xargs)" "1 2"
lacks results/search/summary.csv validation
has results/search/tuning.md "Trials ran with validation=8."
cp $table first.csv

# A score sees its arm's settings.
sed 's/score = .*/score = function(_, settings) return -math.abs(settings.lr_w - 1e-5) end,/' search.lua >near.lua
dbpc run near.lua --results near
equal "$(cell near/near/tuning.csv arm note=winner)" lr_w=1e-05

# Runs that were stopped early count as done without their checkpoints, and test scores change nothing.
find results -name '*.safetensors' -delete
sed -i -E 's/^([0-9]+,test,psnr,2),.*/\1,99/' results/runs-v1/*/metrics.csv
dbpc run search.lua
lacks err epoch
same first.csv $table

for shard in 2/2 1/2; do dbpc run search.lua --results shards --shard $shard; done
same first.csv shards/search/tuning.csv

dbpc run search.lua --results partly --only lr_w=0.003
has out "Unfinished: 4 candidates"
equal "$(cell partly/search/tuning.csv arm note=winner)" ""

# A kill between a checkpoint and its record must not leave the rung unfinished for ever.
record=$(echo partly/runs-v1/*/run.json)
sed -i 's/"epochs_done": 2/"epochs_done": 1/' "$record"
dbpc run search.lua --results partly
same first.csv partly/search/tuning.csv

# The note says what the trials really ran with, and a score that cannot exist costs no training.
dbpc run search.lua validation=6 epochs=1 --results typed
has typed/search/tuning.md "Trials ran with validation=6."
sed 's/score = .*/score = "acuracy",/' search.lua >slip.lua
refuses "did you mean 'accuracy'" run slip.lua --dry-run
sed 's/score = .*/score = function(metric) return metric("psnr", 9) end,/' search.lua >slip.lua
refuses "no validation metric 'psnr:9'" run slip.lua --dry-run
sed 's/score = .*/score = "linear_accuracy:2",/' search.lua >slip.lua
refuses "say rungs = {}" run slip.lua linear_probe=10 --dry-run

# The lowest loss is the best, and candidates that are one run take one place.
easy_data
cat >lowest.lua <<'LUA'
return tune {
  base = include "easy.lua", seeds = 0, validation = 20, rungs = { 1 }, keep = 2 / 3, score = "loss", report = {},
  arms = join(grid { lr_w = { 0, 0.003 } }, grid { lr_w = { 0.02 }, sgd_momentum = { 0, 0.3, 0.6, 0.9 } }),
}
LUA
dbpc run lowest.lua
equal "$(cell results/lowest/tuning.csv arm note=winner)" "lr_w=0.02 sgd_momentum=0"
equal "$(cell results/lowest/tuning.csv arm score_4=)" "lr_w=0"
equal "$(cell results/lowest/tuning.csv arm "note=no effect" | wc -l)" 3

# Contests may differ in their images and in the share that goes on.
cat >apart.lua <<'LUA'
return tune {
  base = include "tiny.lua", seeds = 0, rungs = { 1 }, by = { "stage", "batch" }, report = {},
  arms = grid { lr_w = { 0.01, 0.02 }, stage = { { name = "a", validation = 4 }, { name = "b", validation = 8 } } },
  keep = function(s) return s.stage == "a" and 1 or 0.5 end,
}
LUA
dbpc run apart.lua
equal "$(cell results/apart/tuning.csv score_2 | grep -c .)" 3
has results/apart/tuning.md "validation=4/8"

# search FIELDS: a tune of two rates.
search() {
    printf 'return tune { base = include "easy.lua", arms = grid { lr_w = { 0.0001, 0.02 } }, report = {}, %s }\n' \
        "$1" >two.lua
    rm -rf two
}
winner() { cell two/two/tuning.csv arm note=winner; }
trials() { grep -l '"seed": 1001' two/runs-v1/*/run.json | xargs dirname; }
trial_rows() { for trial in $(trials); do cat "$trial"/*.csv; done; }

# Trials measure what the score needs, and never the test set. The winner gets the held-out images back.
search ''
dbpc run two.lua validation=20 --results two
trial_rows >rows
has rows validation,accuracy
lacks rows ,test,
lacks rows psnr
has "two/$(cell two/two/runs.csv run metric=accuracy split=test)/run.json" '"train": 120'
search 'validation = 20'
dbpc run two.lua patience=1 --results two
has "two/$(cell two/two/runs.csv run metric=accuracy split=test)/run.json" '"train": 100'
search 'validation = 20'
sed -i 's/report = {}/report = { summary { metrics = { "accuracy", { "accuracy", split = "validation" } } } }/' two.lua
dbpc run two.lua --results two
has two/two/table.md "Validation accuracy"
search 'validation = 20, score = function(metric) return metric "accuracy" > 2 and metric("psnr", 2) or 0 end'
dbpc run two.lua --results two
search 'validation = 20, score = "m", metrics = { m = function(run) return run:metric("test", "accuracy") end }'
refuses "does not measure 'accuracy' on the test split" run two.lua --dry-run

# An own metric says which end wins.
for end in low:0.0001 high:0.02; do
    search "validation = 20, seeds = 0, score = 'rate',
        metrics = { rate = { better = '${end%:*}', compute = function(run) return run:settings().lr_w end } }"
    dbpc run two.lua --results two
    equal "$(winner)" "lr_w=${end#*:}"
done

# Robustness is scored on the held-out images, as a plain study measures them.
search 'validation = 20, seeds = 0, score = function(metric) return metric("accuracy", { noise = 0.5 }) end'
dbpc run two.lua --results two
trial_rows >rows
lacks rows ,test,
[[ $(winner) ]] || fail "no trial was scored"
echo 'return study { base = include "easy.lua", test = { noise = 0.5 }, report = {} }' >plain.lua
dbpc run plain.lua lr_w=0.02 seed=1001 validation=20 --results two
equal "$(printf %.3f "$(cell two/two/tuning.csv score_4 arm=lr_w=0.02)")" \
    "$(printf %.3f "$(cell two/plain/summary.csv mean split=validation metric=accuracy)")"
search 'validation = 20, rungs = { 1 }, trial = { test = { noise = 0.5 } }'
refuses "under a condition before its last epoch" run two.lua --dry-run

# Squared error is never ranked against cross-entropy.
echo 'return tune { base = { data = "easy", layers = "fc8 fc4" }, validation = 20, score = "loss",
  arms = grid { rule = { "backprop" }, output = { "linear", "softmax" } } }' >two.lua
refuses "cannot be ranked" run two.lua --dry-run

# A candidate with no finite score drops out, whether its metric or the score's own arithmetic is to blame.
no_value='m = function(run) return math.sqrt(run:settings().lr_w - 0.01) end'
for score in "'m'" 'function(_, settings) return math.sqrt(settings.lr_w - 0.01) end'; do
    search "validation = 20, seeds = 0, trial = { seeds = 2 }, metrics = { $no_value }, score = $score"
    dbpc run two.lua epochs=1 --results two
    equal "$(winner),$(cell two/two/tuning.csv note arm=lr_w=0.0001)" "lr_w=0.02,had no finite score"
done

# A rung's score stays as it was, though early stopping later returns to that epoch and measures all its images.
search 'validation = 20, seeds = 0, rungs = { 1 }, score = "psnr:2"'
dbpc run two.lua lr_w=0 patience=2 preview=3 --results two
has "$(trials)/run.json" '"final_epoch": 1'
equal "$(cell "$(trials)/metrics.csv" value metric=psnr layer=2 | sort -u | wc -l)" 1

# Nor does it change when the next epoch diverges, and the run falls back to an earlier one.
search 'validation = 20, seeds = 0, rungs = { 2 }, score = "loss",
    metrics = { flat = { better = "high", compute = function() return 1 end } }'
dbpc run two.lua optimizer=sgd epochs=3 'lr_w={{0.02},{0.02},{1e6}}' patience=3 stop_on=flat --results two
has "$(trials)/run.json" '"diverged_in": 3'
equal "$(printf %.4f "$(cell two/two/tuning.csv score_2)")" \
    "$(printf %.4f "$(cell "$(trials)/metrics.csv" value split=validation metric=loss epoch=2)")"

# A setting that only follows an axis was not chosen.
echo 'return tune { base = include "easy.lua", validation = 20, report = { summary {} },
  arms = cross({ lr_w = function(s) return s.rate end }, grid { rate = { 0.01, 0.02 } }) }' >two.lua
dbpc run two.lua epochs=1 --results two
equal "$(grep -o 'Chosen [^ ]*' two/two/table.md)" "Chosen rate"
