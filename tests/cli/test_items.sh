#!/usr/bin/env bash
# Every kind of table and figure declares its fields; a study's own figure; the report of a tune.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

dbpc items --markdown
for file in "$source_dir"/plots/{tables,figures}/*.lua; do has out "## \`$(basename "$file" .lua)\`"; done
refuses "did you mean 'summary'" items sumary
dbpc items --json
python3 - <<'PYTHON' || fail "a field lacks its help or its examples"
import json
for kind in json.load(open("out")).values():
    assert kind["help"].endswith(".") and all(field["help"] and field["examples"] for field in kind["fields"].values()), kind
PYTHON

# A figure of the study's own shows means over seeds, in the colours that it asks for.
easy_data
cat >own.lua <<'LUA'
local function gaps(run)
  local points = {}
  for epoch, tested in pairs(run:history("test", "accuracy")) do
    points[#points + 1] = { x = epoch, y = run:history("train", "accuracy")[epoch] - tested }
  end
  return points
end
return study {
  base = include "easy.lua", seeds = 2, arms = grid { rule = { "dbpc", "pc" }, lr_w = { 0.002 } },
  report = {
    figure { name = "gap", points = gaps, y_label = "Gap", colours = { pc = "#123456" } },
    ranking { metrics = { "loss", "accuracy" } },
  },
}
LUA
dbpc run own.lua
has results/own/gap.svg "rgb( 18,  52,  86)"
python3 - <<'PYTHON' || fail "the figures' numbers are wrong"
import csv, math
def rows(name): return list(csv.DictReader(open(f"results/own/{name}.csv", encoding="utf-8")))
def mean(point, split):
    return sum(float(row["value"]) for row in rows("epochs")
               if (row["arm"], row["epoch"], row["split"], row["metric"]) == (point["arm"], point["x"], split, "accuracy")) / 2
assert len(rows("gap")) == 8
assert all(math.isclose(float(point["y"]), mean(point, "train") - mean(point, "test"), abs_tol=1e-6) for point in rows("gap"))
losses = [float(row["x"]) for row in rows("ranking") if row["panel"] == "Test loss"]
assert len(losses) == 2 and losses == sorted(losses)
PYTHON
while IFS='|' read -r cause item; do
    write_study wrong "report = { $item }"
    refuses "$cause" run wrong.lua --results unused
done <<'ITEMS'
did you mean 'accuracy'|figure { points = function(run) return { { x = 1, y = run:metric("test", "acuracy") } } end }
a point has no field|figure { points = function() return { { 1, 2 } } end }
is no colour|curves { colours = { "red'; system 'touch ran" } }
only a `tune` has trials|trials {}
ITEMS
is_absent unused/runs-v1

# A tune draws its trials, and its tables say what won, and whether a better value may lie beyond the grid.
cat >search.lua <<'LUA'
return tune {
  base = include "easy.lua", by = "rule", validation = 20, rungs = {}, seeds = 1,
  arms = grid { rule = { "dbpc", "backprop" }, lr_w = { 0.001, 0.003, 0.01 } },
  score = function(_, s) return s.rule == "dbpc" and -math.abs(s.lr_w - 0.003) or s.lr_w end,
  report = { summary {} },
}
LUA
dbpc run search.lua
equal "$(cell results/search/tuning.csv lr_w note=winner | xargs)" "0.003 0.01"
equal "$(cell results/search/tuning.csv rule "edge=highest lr_w")" backprop
equal "$(cell results/search/trials-by-lr_w.csv y series=Backprop | xargs)" "0.001 0.003 0.01"
has results/search/table.md "| DBPC | 0.003 |"
has results/search/table.md "| Backprop | 0.01<sup>a</sup> |"
has results/search/table.md "120 training images, 200 test images"
has results/search/table.md "Trials trained on 100 images"

# Images without labels have no accuracy, and every default finds another metric.
cut -d, -f2- easy/train.csv >bare.csv
cat >bare.lua <<'LUA'
return study {
  base = { rule = "generative", data = "bare.csv", data_label = "none", layers = "fc6 fc2", epochs = 1, threads = 1 },
  arms = grid { lr_w = { 0.01, 0.02 } },
  report = { summary {}, lines { x = "lr_w" }, contrast { against = { lr_w = 0.01 } }, latent { where = { lr_w = 0.01 } } },
}
LUA
dbpc run bare.lua
has out Correlation
equal "$(grep -il 'accuracy\|class' results/bare/*.{md,csv,gp} || true)" ""
