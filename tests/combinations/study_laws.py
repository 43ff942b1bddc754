"""The laws of a study. Each gets a drawn study that has been run into `results`, and leaves it so."""
import contextlib
import os
import re
import shutil
import signal
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Tuple

from draw import Case, as_lua, draw_images, draw_item, examples, lua_fields, rows_of, until_accepted
from program import (Diverged, Key, attempt, close, dbpc, interrupt, key_of, require, rows, trained, values_at, weights)

OWN_METRIC = """local factor = include "factor.lua"
local function size(run) return factor * run:activities(2):abs():mean() end"""


class Study:
    """Two rates of the case's run, with drawn seeds, test-time conditions and report items. It may be a tune."""

    def __init__(self, case: Case, number: int) -> None:
        """The kinds of study take turns by `number`, so that a few cases have them all."""
        self.case, random = case, case.random
        self.base = case.changed()
        if self.base["rule"].endswith(".lua"):
            self.base["rule"] = shutil.copy(self.base["rule"], "own_rule.lua")
        self.seeds, self.metric = random.randint(1, 3), OWN_METRIC
        Path("factor.lua").write_text("return 2")
        self.split, metric, layer = random.choice(sorted(values_at("run")))
        self.shown = f"{metric}:{layer}" if layer else metric
        measured = sorted({metric for _, metric, _ in values_at("run")}) + ["size"]
        self.is_tune = number % 3 == 0 and self.base["epochs"] != "0"
        self.items = [draw_item(random, self.is_tune, self.base["rule"], measured) for _ in range(3)]
        table = rows_of(case.settings["rule"])
        varied = random.choice([name for name, row in table.items() if row["at_test_time"] and examples(row)])
        values = ", ".join(map(as_lua, sorted(set(examples(table[varied])))[:2]))
        self.test = f"test = grid {{ {varied} = {{ {values} }} }}," if random.random() < 0.5 else ""
        self.epoch, self.better = random.choice(["final", "best"]), random.choice(["high", "low"])
        self.top_seeds, self.spread = random.randint(1, 3), random.choice(["sd", "population_sd"])
        self.needed = "."
        if number % 2 == 1:
            self.use_a_forgotten_run(as_start=number % 4 == 3)
        until_accepted(lambda: attempt(*self.words()), self.leave_out)

    def use_a_forgotten_run(self, as_start: bool) -> None:
        """The study starts from its weights, or its own metric opens it."""
        fields = lua_fields({**self.base, "seed": "9"})
        Path("first.lua").write_text(f"return study {{ base = {{ {fields} }}, report = {{}} }}")
        dbpc("run", "first.lua")
        folder = next(Path("results").glob("runs-v*/*/run.json")).parent
        self.needed = f"{folder}/weights.safetensors"
        if as_start:
            self.base["init_from"] = self.needed
        else:
            self.metric = self.metric.replace("factor =", f'factor = open("{folder}"):weights(1):abs():max() *')
        shutil.rmtree("results/first")

    def leave_out(self, refusal: str) -> None:
        named = [item for item in self.items if re.search(rf"\b{item.split()[0]}\b", refusal)]
        if named:
            self.items.remove(named[0])
        elif self.test:
            self.test = ""
        elif self.is_tune:
            self.is_tune = False
        elif self.items:
            self.items.pop()

    def words(self, results: str = "results") -> List[str]:
        shown = f'split = "{self.split}", metrics = {{ "{self.shown}" }}'
        checked = f'''summary {{ name = "checked", {shown} }}, summary {{ name = "picked", {shown},
    epoch = "{self.epoch}", best = "{self.better}", top_seeds = {self.top_seeds}, spread = "{self.spread}" }}'''
        Path("s.lua").write_text(f"""{self.metric}
return {'tune' if self.is_tune else 'study'} {{
  base = {{ {lua_fields(self.base)} }},
  arms = grid {{ lr_w = {{ 0.01, 0.02 }} }}, seeds = {self.seeds}, {self.test}
  {'validation = 10,' if self.is_tune else ''} metrics = {{ size = size }},
  report = {{ {', '.join([checked, *self.items])} }},
}}
""")
        return ["run", "s.lua", "--results", results, "--jobs", "1"]


def report_of(results: str, but: Tuple[str, ...] = ()) -> Dict[str, str]:
    """The numbers and words of the tables and figures. The pictures follow from those."""
    paths = [path for ending in ("csv", "md", "gp") for path in Path(results, "s").glob(f"*.{ending}")]
    return {path.name: path.read_text() for path in paths if not path.name.startswith(but)}


def require_same_report(one: Dict[str, str], other: Dict[str, str], what: str) -> None:
    for name in sorted({*one, *other}):
        require(one.get(name) == other.get(name), f"{what}, {name} differs")


@contextlib.contextmanager
def inside(folder: str) -> Iterator[None]:
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def final_values() -> Dict[Tuple[str, Key], List[float]]:
    """From epochs.csv alone: by arm and metric, each seed's value in its best epoch if it has one, or else its last."""
    history, ends = rows("results/s/epochs.csv"), {}
    for row in sorted(history, key=lambda row: (row["metric"] == "best_epoch", int(row["epoch"]))):
        ends[row["arm"], row["seed"]] = row["epoch"]
    finals = defaultdict(list)
    for row in history:
        if row["epoch"] == ends[row["arm"], row["seed"]]:
            finals[row["arm"], key_of(row)].append(float(row["value"]))
    return finals


def every_number_follows_from_the_epochs(study: Study) -> bool:
    finals = final_values()
    for row in rows("results/s/summary.csv"):
        values = finals[row["arm"], key_of(row)]
        if row["mean"] or values:
            mean_follows = values and close(row["mean"], statistics.mean(values))
            spread_follows = len(values) < 2 or close(row["sd"], statistics.stdev(values))
            require(mean_follows and spread_follows, f"summary.csv has {row}, of {values}")
    metric, _, layer = study.shown.partition(":")
    for row in rows("results/s/checked.csv"):
        values, shown = finals[row["arm"], (study.split, metric, layer)], row[study.shown.replace(":", "_")]
        require(close(shown, statistics.mean(values)) if values else not shown, f"checked.csv has {row}, of {values}")
    headings = "\n".join(Path("results/s/checked.md").read_text().lower().splitlines()[:3])
    others = {"train", "validation", "test"} - {study.split}
    require(not any(re.search(rf"\b{split}(ing)?\b", headings) for split in others),
            f"a table of the {study.split} split is headed {headings}")
    must_say = study.split == "validation" and metric != "best_epoch"  # which has no other split
    require(not must_say or "validation" in headings, f"a table of validation is headed {headings}")
    return True


def best_epochs_and_seeds_follow_from_the_epochs(study: Study) -> bool:
    metric, _, layer = study.shown.partition(":")
    key, column = (study.split, metric, layer), study.shown.replace(":", "_")
    histories: Dict[str, Dict[str, List[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows("results/s/epochs.csv"):
        if key_of(row) == key:
            histories[row["arm"]][row["seed"]].append(float(row["value"]))
    finals, best_first = final_values(), study.better == "high"
    deviation = statistics.stdev if study.spread == "sd" else statistics.pstdev
    for row in rows("results/s/picked.csv"):
        bests = [sorted(history, reverse=best_first)[0] for history in histories[row["arm"]].values()]
        of_seeds = bests if study.epoch == "best" else finals[row["arm"], key]
        values = sorted(of_seeds, reverse=best_first)[:study.top_seeds]
        mean_follows = close(row[column], statistics.mean(values)) if values else not row[column]
        spread_follows = len(values) < 2 or close(row[f"{column}_{study.spread}"], deviation(values))
        require(mean_follows and spread_follows, f"picked.csv has {row}, of {values}")
    return True


def a_stopped_study_gives_the_same_report(study: Study) -> bool:
    random = study.case.random
    interrupt(random.choice([signal.SIGKILL, signal.SIGINT]), random.randint(1, 40), *study.words("stopped"))
    dbpc(*study.words("stopped"))
    require_same_report(report_of("results"), report_of("stopped"), "after a stop")
    return True


def nothing_chosen_depends_on_a_test_image(study: Study) -> bool:
    if not study.is_tune:
        return False
    case = study.case
    case.write_set("set", test=draw_images(case.random, len(case.test), case.side))
    dbpc(*study.words("blind"))
    case.write_set("set")
    require(rows("results/s/tuning.csv") == rows("blind/s/tuning.csv"), "other test images change the tuning")
    return True


def prune_and_export_keep_what_a_report_needs(study: Study) -> bool:
    before = report_of("results")
    dbpc("runs", "prune", "--delete")
    require(Path(study.needed).exists(), "prune deletes weights that the study opens or starts from")
    require(not trained(dbpc(*study.words())), "it trains after prune")
    require_same_report(before, report_of("results"), "after prune")
    dbpc("runs", "export", "s.lua", "--out", "exported")
    with inside("exported"):
        for table in Path("results/s").glob("*.md"):
            table.unlink()
        dbpc("report", "s.lua")
        require_same_report(before, report_of("results"), "after export")
    return True


def edit(study: Study, kind: str) -> None:
    """A change that a user makes between two runs of a study."""
    case, base = study.case, study.base
    if kind == "epochs":
        base["epochs"] = str(min(5, int(base["epochs"]) + 1))
    elif kind == "seeds":
        study.seeds += 1
    elif kind == "metric":
        study.metric = study.metric.replace("mean()", "max()")
    elif kind == "included file":
        Path("factor.lua").write_text("return 3")
    elif kind == "names":
        case.write_set("set", [f"{letter} tree" for letter in "abcdefghij"])
    elif kind == "images":
        case.write_set("set", test=draw_images(case.random, len(case.test), case.side))
    else:
        text = Path("own_rule.lua").read_text()
        Path("own_rule.lua").write_text(text.replace("net.label", "(0.9 * net.label)") + "\n-- edited\n")


def a_used_store_reports_as_an_empty_one(study: Study) -> bool:
    """An edited metric is measured on the stored weights, so epochs.csv lacks its earlier epochs, as documented."""
    of_runs = ["epochs", "seeds", "names", "images"] + ["rule"] * (study.base["rule"] == "own_rule.lua")
    for kind in study.case.random.choice(of_runs), study.case.random.choice(["metric", "included file"]):
        edit(study, kind)
        attempt(*study.words(f"empty {kind}"))
        dbpc(*study.words())
        unlike = () if kind in of_runs else ("epochs.csv",)
        require_same_report(report_of("results", unlike), report_of(f"empty {kind}", unlike), f"with other {kind}")
    return True


def arms_that_share_a_run_train_alike(case: Case) -> bool:
    """Each arm changes one setting that has no effect unless some need is met."""
    table = rows_of(case.settings["rule"])
    names = [name for name, row in table.items() if "needs" in row and examples(row)]
    arms: Dict[str, Dict[str, str]] = {"as_it_is": {}}
    for name in case.random.sample(names, 12):
        present = case.settings.get(name, str(table[name]["default"]).lower())
        others = [value for value in examples(table[name]) if value != present]
        if others:
            arms[f"with_{name}"] = {name: case.random.choice(others)}

    def run_arms() -> None:
        listed = ", ".join(f"{{ {lua_fields({'name': name, **arm}, '1')} }}" for name, arm in arms.items())
        Path("twins.lua").write_text(f"return study {{ base = {{ {lua_fields(case.changed())} }},\n"
                                     f"  arms = {{ {listed} }}, report = {{}} }}\n")
        attempt("run", "twins.lua", "--results", "twins", "--jobs", "1")

    def leave_out(refusal: str) -> None:
        named: Optional[re.Match[str]] = re.search(r"\bwith_\w+", refusal)
        require(named, f"the refusal names no arm: {refusal}")
        arms.pop(named[0] if named else "")

    until_accepted(run_arms, leave_out)
    folders = {row["arm"]: f"twins/{row['run']}" for row in rows("twins/twins/runs.csv") if row["value"]}
    for name, folder in folders.items():
        if list(folders.values()).count(folder) > 1:
            with contextlib.suppress(Diverged):
                dbpc(*case.train_words(name, **arms[name]))
            require(Path(name, "weights.safetensors").exists() and weights(name) == weights(folder),
                    f"{name} has other weights when it is trained apart")
            require(values_at(name) == values_at(folder), f"{name} has other values when it is trained apart")
    return True


# The last one edits the study.
LAWS = [every_number_follows_from_the_epochs, best_epochs_and_seeds_follow_from_the_epochs,
        a_stopped_study_gives_the_same_report, nothing_chosen_depends_on_a_test_image,
        prune_and_export_keep_what_a_report_needs, a_used_store_reports_as_an_empty_one]
