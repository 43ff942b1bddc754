#!/usr/bin/env bash
# Reports: awkward names stay text, and failed runs are counted.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

cat >names.lua <<'LUA'
local names = { "50% drop", "a_b", "=1+1", "it's", "λ", "`touch ran`", [["@x", \n #1 | $y &#x ]].. "]]>" }
local arms = {}
for index, name in ipairs(names) do arms[index] = { name = name, iterations = index + 1 } end
return study {
  base = include "tiny.lua", seeds = 2, arms = arms, title = names[6],
  report = {
    summary {}, contrast { against = "a_b", metric = "psnr:2" }, curves { title = names[6] }, lines { x = "arm" }, tradeoff {},
    heatmap { x = "arm", y = "batch" }, reconstructions { where = names[6] },
  },
}
LUA
folder="it's \`touch ran\` 100%"
dbpc run names.lua --results "$folder" --jobs 2
equal "$(find . -name ran)" ""
python3 - "$folder/names" <<'PYTHON' || fail "the tables or figures are wrong"
import csv, math, sys
from pathlib import Path
from xml.etree import ElementTree
folder = Path(sys.argv[1])
names = ["50% drop", "a_b", "=1+1", "it's", "λ", "`touch ran`", '"@x", \\n #1 | $y &#x ]]>']
for table in "summary", "runs", "table":
    arms = {row["arm"] for row in csv.DictReader(open(folder / f"{table}.csv", encoding="utf-8"))}
    assert arms == {"'=1+1" if name == "=1+1" else name for name in names}, (table, arms)
for figure in "accuracy-by-epoch", "accuracy-by-arm", "accuracy-against-psnr", "accuracy-map":
    texts = {text.strip().replace("\u2060", "") for text in ElementTree.parse(folder / f"{figure}.svg").getroot().itertext()}
    assert texts >= set(names), (figure, set(names) - texts)
    assert (folder / f"{figure}.png").read_bytes().startswith(b"\x89PNG")
    assert (folder / f"{figure}.pdf").read_bytes().startswith(b"%PDF")

runs = csv.DictReader(open(folder / "runs.csv", encoding="utf-8"))
psnr = {(row["arm"], row["seed"]): float(row["value"]) for row in runs if (row["metric"], row["layer"]) == ("psnr", "2")}
contrasts = list(csv.DictReader(open(folder / "contrast.csv", encoding="utf-8")))
assert len(contrasts) == 6
for row in contrasts:
    first, second = (psnr[row["arm"], seed] - psnr["a_b", seed] for seed in "12")
    assert math.isclose(float(row["difference"]), (first + second) / 2, abs_tol=1e-7), row
    assert math.isclose(float(row["ci_high"]) - float(row["ci_low"]), 12.7062047 * abs(first - second), abs_tol=1e-6), row
PYTHON
has out "50% drop"
has "$folder/names/table.md" '| a\_b |'
has "$folder/names/table.md" "\\\`touch ran\\\`"
has "$folder/names/table.tex" '50\% drop &'
has "$folder/names/table.tex" "\$\\lambda\$ &"

# A figure that the report no longer makes does not linger.
sed -i 's/tradeoff {},//' names.lua
dbpc report names.lua --results "$folder"
is_absent "$folder/names/accuracy-against-psnr.png"
sed -i 's/summary {}/summary { metrics = { "acuracy" } }/' names.lua
refuses "did you mean 'accuracy'" report names.lua --results "$folder"

write_study trouble 'seeds = 2, arms = {
  { name = "wild", optimizer = "sgd", lr_w = 1e6, activation = "linear", output = "linear" },
  { name = "idle", init = "normal", init_std = 0 },
  { name = "single", seeds = 1 },
  { name = "unsettled", lambda_b = 0.1, test = { readout = "settle", lr_y = 100, iterations = 200 } },
}'
dbpc run trouble.lua
accuracy() { cell results/trouble/summary.csv "$2" "arm=$1" split=test metric=accuracy; }
equal "$(accuracy wild diverged),$(accuracy wild seeds),$(accuracy wild mean)" "2,0,"
equal "$(accuracy idle collapsed),$(accuracy idle seeds)" "2,2"
equal "$(accuracy single seeds),$(accuracy single sd),$(accuracy single ci_low)" "1,,"
equal "$(accuracy unsettled diverged)" 2
has out "2 of 2 runs diverged"
has results/trouble/accuracy-by-epoch.svg "collapsed (idle)"

write_study seeds 'seeds = 2, arms = { { name = "split" }, { name = "whole", lr_w = 0.01 } },
  report = { curves { name = "psnr", y = "psnr:2", apart = "split" }, curves { y_range = { 101, 102 } } }'
dbpc run seeds.lua
for seed in 1 2; do
  has results/seeds/psnr.svg "split, seed $seed"
  equal "$(cell results/seeds/psnr.csv y "series=split, seed $seed" x=2)" \
    "$(cell results/seeds/runs.csv value arm=split seed=$seed split=test metric=psnr layer=2)"
done
equal "$(cell results/seeds/psnr.csv y series=whole x=2)" \
  "$(cell results/seeds/summary.csv mean arm=whole split=test metric=psnr layer=2)"
has results/seeds/index.html "Wholly outside the range shown: split; whole."
grep -q Wholly results/seeds/psnr.svg && fail "a visible curve was called hidden"
sed -i 's/apart = "split"/apart = "splat"/' seeds.lua
refuses "'apart' matches no arm" report seeds.lua

cat >generative.lua <<'LUA'
return study {
  base = { rule = "generative", data = "tiny", layers = "fc12 fc3", output = "linear", epochs = 1, threads = 1 },
  report = { summary { time = true }, curves { y_range = { -1, 1 } }, latent {}, generated {} },
}
LUA
dbpc run generative.lua
has out Correlation
has out Core-seconds
has results/generative/latent-base.svg "Class 9"
has results/generative/generated-base.svg "straight line"
# The cost is the processor time, and only a run that did not record it is judged by the wall time.
record=$(grep -l '"rule": "generative"' results/runs-v1/*/run.json)
sed -i 's/"core_seconds": [^,]*/"core_seconds": 123.4/; s/"train_seconds": [^,]*/"train_seconds": 567.8/' "$record"
dbpc report generative.lua
has out 123.4
sed -i '/"core_seconds"/d' "$record"
dbpc report generative.lua
has out 567.8

# Without gnuplot the tables are still written, and the command says what it lacks.
rm -r results/trouble
PATH=/absent "$DBPC" report trouble.lua >out 2>err && fail "a report without its figures passed"
has err "cannot start gnuplot"
is_file results/trouble/summary.csv

# Arms that name only their rules are told that their losses differ too.
echo 'return study { base = { data = "tiny", layers = "fc8 fc10", epochs = 1 },
  arms = grid { rule = { "backprop", "fa", "pc" } }, report = { summary {} } }' >losses.lua
dbpc run losses.lua
has results/losses/table.md "default output: softmax (Backprop; FA); relu"
dbpc run losses.lua output=softmax
equal "$(grep -c 'default output' out)" 0
echo 'return tune { base = { data = "tiny", layers = "fc8 fc10", epochs = 1 }, validation = 8, seeds = 0,
  arms = { { rule = "backprop" }, { rule = "pc" }, { rule = "pc", output = "softmax" } } }' >contest.lua
dbpc run contest.lua
has results/contest/tuning.md "pass (PC)."
