#!/usr/bin/env bash
# Figures: their size, labels, axes, legends and numbers.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

easy_data
cat >f.lua <<'LUA'
local clean = { noise = 0 }
return study {
  base = include "easy.lua", seeds = 3, quick = { epochs = 1, measure_every = 10, iterations = 3 },
  arms = join(grid { lambda_b = { 0, 0.001, 0.1 }, lr_w = { 0.003, 0.01 } }, { rule = "backprop" }),
  test = grid { noise = { 0, 0.3 } },
  report = {
    style { notes = false, labels = { lr_w = "rate_1" } },
    lines { name = "column", x = "lambda_b", y = "loss", where = clean, width = 3.25, height = 2.2 },
    lines { name = "panels", x = "lambda_b", y = "error", panels = "noise", where = { rule = "dbpc" }, notes = true },
    curves { name = "early", x = "batch", where = { noise = 0, lr_w = 0.01, lambda_b = 0.1, rule = "dbpc" } },
    confusion { where = { rule = "backprop" } },
    filters { where = { rule = "backprop" } },
    reconstructions { where = { rule = "dbpc", lambda_b = 0, lr_w = 0.01 } },
  },
}
LUA
dbpc run f.lua
python3 - <<'PYTHON' || fail "the figures are wrong"
import csv, math, re
from pathlib import Path
from xml.etree import ElementTree
folder = Path("results/f")
def rows(name): return list(csv.DictReader(open(folder / name, encoding="utf-8")))
def texts(name):
    found = ElementTree.parse(folder / name).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(text.itertext()).strip().replace("\xa0", " ") for text in found]

# The size is as asked, and the type is from 7 to 9 points.
box = re.search(rb"/MediaBox *\[ *0 0 (\S+) ([\d.]+)", (folder / "column.pdf").read_bytes())
assert not box or (float(box[1]), float(box[2])) == (234, 158.4), box  # newer versions of cairo compress it
assert (folder / "column.png").read_bytes()[16:24] == (975).to_bytes(4, "big") + (660).to_bytes(4, "big")
sizes = {round(float(size) * 72 / 96, 1) for size in re.findall(r'<g [^>]*font-size="([\d.]+)"', (folder / "column.svg").read_text())}
assert sizes == {7, 8}, sizes

# The notes are beside it, and a mark is in it. The legend names what differs, in the study's words.
shown = texts("column.svg")
assert {"Reduced", "Feedback weight λb", "Test loss", "0", "0.001", "0.1"} <= set(shown), shown
assert {"DBPC, rate_1 = 0.003", "DBPC, rate_1 = 0.01", "Backprop, rate_1 = 0.01"} <= set(shown), shown
assert not any("seeds" in text or "noise" in text for text in shown), shown
caption = (folder / "column.caption.txt").read_text()
assert "Reduced: 1 of 4 epochs" in caption and "logarithmic, with zero" in caption, caption
assert "95\\%" in (folder / "column.caption.tex").read_text() and not (folder / "panels.caption.txt").exists()

# Its CSV has names, true x values and the means of summary.csv. Backpropagation is a line with no x.
means = {(row["arm"], row["metric"]): float(row["mean"]) for row in rows("summary.csv") if row["split"] == "test"}
points = rows("column.csv")
assert [row["x"] for row in points if row["series"] == "DBPC, rate_1 = 0.01"] == ["0", "0.001", "0.1"]
assert [row["x"] for row in points if row["series"].startswith("Backprop")] == [""]
assert all(math.isclose(float(row["y"]), means[row["arm"], "loss"]) for row in points)
assert all(math.isclose(float(row["y"]), 100 - means[row["arm"], "accuracy"], abs_tol=1e-6) for row in rows("panels.csv"))

# No two bars stand in one place.
script = (folder / "column.gp").read_text()
blocks = [re.search(rf"\{name} << END\n(.*?)END", script, re.S)[1] for name in re.findall(r"(\$Data\d+) with lines linestyle 100", script)]
places = [place for block in blocks for place in {line.split()[0] for line in block.splitlines() if line}]
assert len(places) == len(set(places)) == 6, places

# Panels share one legend and one label for each axis.
shown = texts("panels.svg")
assert [shown.count(text) for text in ("rate_1 = 0.01", "Test error (%)", "(a) σ = 0", "(b) σ = 0.3")] == [1] * 4, shown
assert [row["x"] for row in rows("early.csv")] == ["10", "20", "30"]

# Each condition has its pictures, and the weights have one. The diagonal is the accuracy.
for noise in "0", "0.3":
    cells = rows(f"confusion-rule-backprop-tested-noise-{noise}.csv")
    right = sum(int(cell["count"]) for cell in cells if cell["label"] == cell["predicted"])
    assert sum(int(cell["count"]) for cell in cells) == 600
    assert math.isclose(right / 6, means[f"rule=backprop, tested: noise={noise}", "accuracy"]), cells
assert len(list(folder.glob("filters*.png"))) == 1
assert ["Input" in texts(path.name) for path in sorted(folder.glob("reconstructions*.svg"), key=lambda path: path.stem)] == [False, True]
PYTHON

# A logarithmic axis that cannot be had says so in the figure.
write_study below 'metrics = { debt = function() return -1 end }, report = { curves { y = "debt", log_y = true, notes = false } }'
dbpc run below.lua
has results/below/debt-by-epoch.svg "Linear axis"

# What cannot exist is refused before any training.
while IFS='|' read -r cause item; do
    write_study wrong "arms = grid { rule = { 'dbpc', 'backprop' }, input_mean = { 0, -0.5 } }, report = { $item }"
    refuses "$cause" run wrong.lua --results unused
done <<'ITEMS'
did you mean 'accuracy'|curves { y = "acuracy" }
measures 'psnr:9'|lines { x = "rule", y = "psnr:9" }
measures 'psnr'|tradeoff { where = { rule = "backprop" } }
on the validation split|summary { split = "validation" }
needs probes = "dead"|heatmap { x = "rule", y = "input_mean", value = "dead" }
needs probes = "energy"|lines { x = "step" }
measures 'ssmi'|contrast { against = { rule = "dbpc" }, metric = "ssmi" }
measures 'acuracy'|comparison { methods = {}, metrics = { "acuracy" } }
a rule that reconstructs|reconstructions { where = { rule = "backprop" } }
last layer is latent|latent {}
only for the test split|confusion { split = "train" }
'accuracy' has no layers|lines { x = "layer" }
measure_every|curves { x = "batch" }
log_x cannot show input_mean = -0.5|lines { x = "input_mean", log_x = true }
an axis 'depht'|summary { columns = "depht" }
an axis 'ruel'|curves { panels = "ruel" }
an axis 'ruel'|curves { where = function(arm) return arm.ruel end }
matches no arm with rule = pc|summary { where = { rule = { "dbpc", "pc" } } }
width is from 1 to 30 inches|curves { width = 800 }
legend is false, or one of|style { legend = "north" }
font is a family's name|curves { font = "x'`touch ran`" }
ITEMS
write_study wrong 'arms = grid { tasks = { "0-4 5-9", "5-9 0-4" } },
  report = { contrast { against = { tasks = "0-4 5-9" }, metric = "accuracy_task1" } }'
refuses "different test images" run wrong.lua --results unused
is_absent unused/runs-v1

# Arms in two panels may share a label, and a note still says which of them it means.
write_study namesakes 'arms = { { name = "a", batch = 5 }, { name = "b", batch = 8, reduced = { epochs = 1 } } },
  report = { lines { x = "layer", y = "psnr", panels = "batch", labels = { a = "Ours", b = "Ours" } } }'
dbpc run namesakes.lua --results namesakes
grep -qE 'epochs \(Ours, batch' namesakes/namesakes/*.gp || fail "the note does not name the panel"
