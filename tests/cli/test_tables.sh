#!/usr/bin/env bash
# Tables, the files for other programs, and the web page.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

easy_data
cat >t.lua <<'LUA'
local base = include "easy.lua"
base.layers = function(s) return ("fc8 "):rep(s.depth) .. "fc4" end
base.lr_w = function(s) return s.rule == "backprop" and 1e-4 or 0.02 end
base.epochs = 2
return study {
  title = "<b>bold</b> & <script>", base = base, seeds = 3,
  arms = grid { depth = { 2, 1 }, rule = { "dbpc", "pc", "backprop" }, iterations = { 1, 3 } },
  report = {
    summary { name = "pivot", rows = "rule", columns = "depth", where = { iterations = 3 } },
    summary { name = "listed", where = { rule = { "pc", "backprop" }, depth = 1 } },
    summary { name = "tested", where = function(arm) return arm.depth > 1 and arm.iterations == 1 end },
    summary { name = "either", where = { { rule = "backprop" }, "depth=1 iterations=1 rule=pc" } },
    summary { name = "lacking", rows = "depth", columns = "iterations", where = { rule = { "pc", "backprop" } } },
    contrast { against = { rule = "backprop" } },
    curves { where = { depth = 1, iterations = 3 }, labels = { pc = "<i>" }, notes = false },
  },
}
LUA
dbpc run t.lua
python3 - <<'PYTHON' || fail "the tables are wrong"
import base64, csv, math, statistics
from html.parser import HTMLParser
from pathlib import Path
folder = Path("results/t")
def rows(name): return list(csv.DictReader(open(folder / name, encoding="utf-8")))

# The pivot has each mean, in bold if Student's test over three pairs cannot tell it from the best.
final = [row for row in rows("runs.csv") if (row["split"], row["metric"]) == ("test", "accuracy")]
lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in (folder / "pivot.md").read_text().splitlines() if line[:1] == "|"]
assert lines[0] == ["Rule", "depth\xa0=\xa01", "depth\xa0=\xa02"] and sorted(line[0] for line in lines[2:]) == ["Backprop", "DBPC", "PC"], lines
bold = []
for depth in 1, 2:
    samples = [[float(row["value"]) for row in final if (row["rule"], row["depth"]) == (line[0].lower(), str(depth))
                and row["iterations"] in ("3", "")] for line in lines[2:]]
    best = max(samples, key=sum)
    for line, sample in zip(lines[2:], samples):
        gaps = [a - b for a, b in zip(best, sample)]
        bold.append(line[depth].startswith("**"))
        assert bold[-1] == (statistics.mean(gaps) <= 4.3026527 * statistics.stdev(gaps) / math.sqrt(3)), (line, samples)
        assert line[depth].strip("*").startswith(f"{statistics.mean(sample):.2f} ± "), (line, sample)
assert 2 < sum(bold) < 6, bold

# A rule without the setting gets rows of its own, with its one value in every column.
for row in rows("lacking.csv"):
    for steps in "1", "3":
        sample = [float(run["value"]) for run in final if (run["rule"], run["depth"]) == (row["rule"], row["depth"])
                  and run["iterations"] in (steps, "")]
        assert math.isclose(float(row[f"accuracy iterations={steps}"]), statistics.mean(sample)), row
assert len(rows("lacking.csv")) == 4

def picked(name): return [(row["rule"], row["depth"], row["iterations"]) for row in rows(name)]
assert sorted(picked("listed.csv")) == [("backprop", "1", ""), ("pc", "1", "1"), ("pc", "1", "3")]
assert sorted(picked("tested.csv")) == [("dbpc", "2", "1"), ("pc", "2", "1")]
assert sorted(picked("either.csv")) == [("backprop", "1", ""), ("backprop", "2", ""), ("pc", "1", "1")]
assert all(row["against"] == f"depth={row['depth']} rule=backprop" for row in rows("contrast.csv"))

# epochs.csv has every line of every run's metrics.csv.
epochs = rows("epochs.csv")
for run in final:
    own = [row for row in epochs if (row["arm"], row["seed"]) == (run["arm"], run["seed"])]
    def measured(row): return row["epoch"], row["split"], row["metric"], row["layer"], float(row["value"])
    assert sorted(map(measured, own)) == sorted(map(measured, rows(f"../{run['run']}/metrics.csv")))
    assert {row["depth"] for row in own} == {run["depth"]}

class Page(HTMLParser):
    tags, words = [], ""
    def handle_starttag(self, tag, attributes): self.tags.append((tag, dict(attributes)))
    def handle_data(self, data): self.words += data
page = Page()
page.feed((folder / "index.html").read_text())
names = [tag for tag, _ in page.tags]
assert names.count("table") == 6 and not {"b", "i", "script", "link"} & set(names), set(names)
assert all(words in page.words for words in ("<b>bold</b> & <script>", "dbpc run t.lua scale=quick", "a bar is the 95%"))
[image] = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
assert base64.b64decode(image.removeprefix("data:image/png;base64,")) == (folder / "accuracy-by-epoch.png").read_bytes()
PYTHON

# A setting without effect is no finding, whichever items the report has.
write_study idle 'seeds = 2, arms = grid { sgd_momentum = { 0, 0.9 } }, report = { contrast { against = { sgd_momentum = 0 } } }'
dbpc run idle.lua
equal "$(cell results/idle/contrast.csv note),$(cell results/idle/contrast.csv difference)" "no effect,"
sed -i 's/contrast { .* } } }/curves { notes = false } }/' idle.lua
dbpc run idle.lua
has out "sgd_momentum has no effect"
has results/idle/accuracy-by-epoch.caption.txt "no effect"

write_study idle 'arms = grid { clip = { 1e5, 1e6, 1e-4 } }, report = { summary {} }'
dbpc run idle.lua
has out "clip has no effect: 'clip=1000000' has the same numbers as 'clip=100000'."
equal "$(cell results/idle/table.csv note | tr '\n' ,)" ",no effect,,"

# A mean over fewer runs than the others says so.
write_study gaps 'seeds = 2, metrics = { odd = function(run) return run:settings().seed == 1 and 1 or nil end },
  report = { summary { metrics = { "accuracy", "odd" } } }'
dbpc run gaps.lua
has results/gaps/table.md "odd has a value in 1 of 2 runs"

# A difference between test sets is refused.
write_study apart 'arms = grid { test_limit = { 10, 20 }, lr_w = { 0.01, 0.02 } }, report = { contrast { against = { test_limit = 10 } } }'
refuses "different test images" run apart.lua --results unused
is_absent unused/runs-v1
sed -i 's/against = { test_limit = 10 }/against = { lr_w = 0.01 }/' apart.lua
dbpc run apart.lua

# The stored figures that the program carries are those that the stored runs give.
mkdir -p full/table2
cp "$source_dir/results/full/table2/study.json" full/table2
cp -r "$source_dir/results/full/runs-v1" full
PATH=/absent "$DBPC" report "$source_dir/experiments/table2.lua" --results full >out 2>err || has err "cannot start gnuplot"
write_study beside 'arms = { { name = "tuned/fcn-mnist" } }, report = { comparison { stored = "table2", methods = {
  { "DBPC-FCN", { "tuned/fcn-mnist", label = "ours", note = "Not the authors own." } } } } }'
dbpc run beside.lua
stored=$(cell full/table2/summary.csv mean arm=tuned/fcn-mnist split=test metric=accuracy)
equal "$(cell results/beside/comparison.csv accuracy_stored)" "${stored:?}"
equal "$(cell results/beside/comparison.csv accuracy_quoted)" 97.67
has results/beside/comparison.md "ours<sup>a</sup>"
has results/beside/comparison.tex '\textsuperscript{a}Not the authors own.'
dbpc run beside.lua scale=full
lacks out "Full scale"
