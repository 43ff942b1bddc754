#!/usr/bin/env bash
# How a table's numbers are made and marked: each follows from epochs.csv, and none misleads.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

easy_data
cat >s.lua <<'LUA'
local base = include "easy.lua"
base.rule, base.validation, base.lr_y, base.beta_r = "backprop", 20, nil, nil
base.lr_w = { { 0.02 }, { 0.02 }, { 0.02 }, { 0.5 } } -- the last epoch does harm
local theirs = { "accuracy", label = "Theirs", epoch = "best", top_seeds = 3, spread = "population_sd" }
local quoted = { "accuracy", source = "a note, second-hand", quoted = function(arm) return arm.batch == 4 and 98.45 end }
return study {
  base = base, seeds = 4, arms = grid { batch = { 4, 8 } },
  report = {
    summary { name = "sides", metrics = { "accuracy", theirs, quoted }, hide = { "parameters" } },
    summary { name = "lowest", metrics = { "loss" }, split = "validation", epoch = "best", top_seeds = 2, spread = "sd" },
    summary { name = "splits", metrics = { "accuracy", { "accuracy", split = "validation" } } },
    summary { name = "known", metrics = { { "accuracy", quoted = function() return "DBPC-FCN", "mnist" end } } },
    contrast { against = { batch = 4 }, epoch = "best" },
  },
}
LUA
dbpc run s.lua
python3 - <<'PYTHON' || fail "a number does not follow from epochs.csv"
import csv, math, statistics
def rows(name): return list(csv.DictReader(open(f"results/s/{name}.csv", encoding="utf-8")))
def histories(batch, split, metric):
    return [[float(row["value"]) for row in rows("epochs")
             if (row["batch"], row["seed"], row["split"], row["metric"]) == (batch, seed, split, metric)] for seed in "1234"]
def close(cell, value): return math.isclose(float(cell), value, abs_tol=1e-6)

for row in rows("sides"):
    runs = histories(row["batch"], "test", "accuracy")
    best = sorted(map(max, runs))[1:]
    assert any(max(run) > run[-1] for run in runs), "every best epoch is the last, so this shows nothing"
    assert close(row["accuracy"], statistics.mean(run[-1] for run in runs)), row
    assert close(row["accuracy_best_of_3_seeds"], statistics.mean(best)), row
    assert close(row["accuracy_best_of_3_seeds_population_sd"], statistics.pstdev(best)), row
assert [row["accuracy_quoted"] for row in rows("sides")] == ["98.45", ""]
for row in rows("lowest"):
    best = sorted(map(min, histories(row["batch"], "validation", "loss")))[:2]
    assert close(row["loss"], statistics.mean(best)) and close(row["loss_sd"], statistics.stdev(best)), row
gaps = [max(a) - max(b) for a, b in zip(histories("8", "test", "accuracy"), histories("4", "test", "accuracy"))]
assert close(rows("contrast")[0]["difference"], statistics.mean(gaps))
PYTHON
has results/s/sides.md "Theirs: means over 3 seeds; ± is the population deviation. Chosen on the test split"
has results/s/sides.md "From a note, second-hand."
lacks results/s/sides.md parameters
equal "$(cell results/s/sides.csv parameters batch=4)" 160
has results/s/lowest.md "s: best epoch, best 2 seeds, validation split"
has results/s/lowest.md "Chosen on the validation split"
has results/s/splits.md "| Test accuracy (%) | Validation accuracy (%) |"
equal "$(cell results/s/known.csv accuracy_quoted batch=8)" 97.67
has results/s/contrast.md "each seed's best epoch"

# A test cannot tell the wild arm from the best, but a better mean is plain.
write_study marked 'seeds = 2, arms = { { name = "best", l2 = 0 }, { name = "good", l2 = 0.1 }, { name = "wild", l2 = 0.2 } },
  metrics = { m = { better = "high", label = "Merit", unit = "kg", compute = function(run)
    local s = run:settings()
    return ({ [0] = { 96, 97 }, [0.1] = { 95, 95.99 }, [0.2] = { 40, 98 } })[s.l2][s.seed]
  end } },
  report = { summary { metrics = { "m" } }, summary { name = "pair", metrics = { "m" }, where = { "best", "wild" } } }'
dbpc run marked.lua
has results/marked/table.md "| Merit (kg) |"
equal "$(grep -cF ' | **' results/marked/table.md),$(grep -cF ' | **' results/marked/pair.md)" 1,2

# Squared error never meets cross-entropy.
write_study units 'arms = grid { output = { "linear", "softmax" }, lr_w = { 0.01, 0.02 } }, report = {
  summary { metrics = { "loss" } }, summary { name = "pivot", metrics = { "loss" }, rows = "lr_w", columns = "output" },
  curves { y = "loss" } }'
dbpc run units.lua
equal "$(cell results/units/table.csv loss_unit output=softmax lr_w=0.01)" cross-entropy
lacks results/units/table.md " | **"
equal "$(grep -oF ' | **' results/units/pivot.md | wc -l)" 2
equal "$(cell results/units/loss-by-epoch.csv panel | sort -u | xargs)" "Cross-entropy Squared error"

# Each data set has its own floor, and a score of fewer images says so.
write_study floors 'arms = grid { data = { "tiny", "easy" } },
  report = { summary { columns = "data", metrics = { "psnr:2" } } }'
dbpc run floors.lua reconstruct_limit=5
for data in tiny easy; do
    floor=$(cell results/floors/summary.csv mean metric=psnr_black data=$data)
    has results/floors/table.md "$(printf '%.2f (%s)' "$floor" $data)"
done
has results/floors/table.md "fewer images: the first 5."

# A run that stopped early is read at its best epoch, and its curve goes on to its last.
cat >stop.lua <<'LUA'
return study {
  base = { data = "easy", layers = "fc8 fc4", rule = "backprop", batch = 4, lr_w = 0.2, threads = 1, epochs = 30,
    validation = 20, patience = 3, stop_on = "loss" },
  report = { summary { metrics = { "loss", { "loss", split = "train" } } }, curves { y = "loss", name = "curve" } },
}
LUA
dbpc run stop.lua
stop=results/stop
best=$(cell $stop/runs.csv value metric=best_epoch) last=$(cell $stop/runs.csv epochs metric=best_epoch)
equal "$last,$(cell $stop/curve.csv x | tail -1)" "$((best + 3)),$((best + 3))"
has $stop/table.md "after $last of 30 epochs, and final figures are those of the best epoch, $best."
equal "$(cell $stop/table.csv loss)" "$(cell $stop/curve.csv y "x=$best")"
equal "$(cell $stop/table.csv loss_train)" "$(cell $stop/epochs.csv value split=train metric=loss "epoch=$best")"
equal "$(cell $stop/curve.csv y | sort | uniq -d)" ""

# Unstable inference is named in the row, and under every table and figure.
write_study swings 'arms = grid { lr_y = { 0.1, 0.9 } }, report = { summary {}, curves {} }'
dbpc run swings.lua rule=pc iterations=6
equal "$(cell results/swings/table.csv note | tr '\n' ,)" ",inference was unstable,"
has results/swings/accuracy-by-epoch.svg "unstable"

while IFS='|' read -r cause item; do
    write_study wrong "arms = grid { output = { 'linear', 'softmax' } }, metrics = { m = function() return 1 end },
      test = { { name = 'noisy', noise = 0.1 } }, report = { $item }"
    refuses "$cause" run wrong.lua --results unused
done <<'ITEMS'
in different units|contrast { against = { output = "linear" }, metric = "loss" }
cannot show both|heatmap { x = "output", y = "batch", value = "loss" }
final weights alone|summary { epoch = "best" }
say best = "high" or "low"|summary { metrics = { "m" }, top_seeds = 2 }
spread is "interval", "sd" or "population_sd"|summary { metrics = { { "accuracy", spread = "std" } } }
needs source|summary { metrics = { { "accuracy", quoted = function() return 1 end } } }
gives no arm a figure|summary { metrics = { { "accuracy", quoted = function() return "nobody" end } } }
did you mean 'parameters'|summary { hide = { "paramters" } }
ITEMS
is_absent unused/runs-v1
