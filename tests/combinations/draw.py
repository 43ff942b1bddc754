"""Seeded draws from dbpc's own tables, so that a new rule, setting or report item is tried without being named."""
import functools
import json
import re
from pathlib import Path
from random import Random
from typing import Any, Callable, Dict, List, Optional, Sequence

from program import Refused, dbpc

ROOT = Path(__file__).resolve().parents[2]
CLASSES = 10  # as the examples of `layers` and `tasks` have it

Settings = Dict[str, Any]  # text as on a command line, or a list with such a text for each epoch
SettingRow = Dict[str, Any]
Image = List[int]  # its class, and then its pixels


@functools.lru_cache(maxsize=None)
def listing(*words: str) -> Any:
    return json.loads(dbpc(*words, "--json"))


def rules() -> List[str]:
    files = [*ROOT.glob("experiments/rules/*.lua"), *ROOT.glob("tests/conformance/rules/*/rule.lua")]
    return sorted(listing("options")) + sorted(map(str, files))


def networks() -> List[str]:
    """One around each example in the operations' descriptors."""
    sources = "".join(path.read_text() for path in sorted(ROOT.glob("engine/net/ops/*.c")))
    lists = re.findall(r"\.examples = \{(.*?)\}", sources, re.DOTALL)
    return [f"conv4 {words} fc{CLASSES}" for words in re.findall(r'"(.*?)"', "".join(lists))]


def rows_of(rule: str) -> Dict[str, SettingRow]:
    by_rule = listing("options", rule) if rule.endswith(".lua") else listing("options")
    return {row["name"]: row for row in by_rule[rule]}


def examples(row: SettingRow) -> List[str]:
    """Values that suit a tiny run. Paths are the laws' own business, and `cost` measures time."""
    if row["may_name_path"]:
        return []
    if "examples" in row:
        is_narrowed = row["type"] == "choice" and row["own"]
        return [value for value in row["examples"] if not is_narrowed or value in row["choices"]]
    if row["type"] == "flag":
        return ["true", "false"]
    if row["type"] == "integer":
        return [str(int(min(max(value, row["low"]), row["high"]))) for value in (1, 3)]
    if row["type"] == "real":
        return [str(max(value, row["low"])) for value in (row["default"], row["default"] / 2)]
    return [choice for choice in row.get("choices", []) if choice != "cost"]


def is_default(row: SettingRow, value: str) -> bool:
    if row["type"] in ("integer", "real"):
        return not value.startswith("{") and float(value) == row["default"]
    return value == str(row["default"]).lower()


def draw_value(random: Random, row: SettingRow) -> Any:
    values = examples(row)
    if row.get("varies") in ("link", "epoch") and random.random() < 0.25:
        return [random.choice(values) for _ in range(5)]
    if row["type"] == "words":
        return " ".join(random.sample(values, random.randint(1, 2)))
    return random.choice([value for value in values if not is_default(row, value)] or values)


def meet_needs(random: Random, table: Dict[str, SettingRow], name: str, settings: Settings) -> None:
    """Sets what a setting needs in order to matter, where that is another setting."""
    for clause in table[name].get("needs", "").split():
        key, _, value = random.choice(clause.split("|")).partition("=")
        usable = [example for example in examples(table[key]) if example not in ("", "0")] if key in table else []
        if usable and key not in settings:
            settings[key] = value or random.choice(usable)


def draw_settings(random: Random) -> Settings:
    """DBPC has the most settings of its own, so it comes up more often."""
    rule = "dbpc" if random.random() < 0.2 else random.choice(rules())
    table = rows_of(rule)
    drawable = [name for name, row in table.items() if examples(row)]
    settings: Settings = {"rule": rule, "epochs": str(random.choice([0, 1, 2, 3, 3, 4, 4]))}
    own = [name for name in drawable if table[name]["own"] and random.random() < 0.3]  # or the others would drown them
    for name in own + random.sample(drawable, random.randint(4, 12)):
        settings.setdefault(name, draw_value(random, table[name]))
        meet_needs(random, table, name, settings)
    if random.random() < 0.4:
        settings["layers"] = random.choice(networks())
    if random.random() < 0.5:
        settings["data_label"] = "none"  # a rule that needs labels refuses it
    costly = [name for name in drawable if table[name]["type"] == "integer" and table[name]["default"] > 8]
    for name in [*costly, "layers", "lr_w", "threads"]:
        settings.setdefault(name, random.choice(examples(table[name])))
    if random.random() < 0.6:
        settings["validation"] = "10"
    if random.random() < 0.2:
        settings.update(validation="10", patience=random.choice("12"), stop_on=draw_value(random, table["stop_on"]))
    return settings


def amend(random: Random, settings: Settings, refusal: str) -> None:
    """Changes a setting that the refusal names, or whose value it echoes. Else the layers are the likeliest cause."""
    table, names = rows_of(settings["rule"]), sorted(set(settings) - {"rule", "epochs"})
    named = [name for name in names if re.search(rf"\b{name}\b", refusal)]
    echoed = [name for name in names if any(stem in refusal for stem in re.findall("[a-z]{5}", str(settings[name])))]
    name = random.choice(named + echoed or ["layers", random.choice(names)])
    if name == "layers":
        settings[name] = random.choice(examples(table[name]) + [table[name]["default"]] * table[name]["own"])
    elif table[name]["type"] == "integer" and table[name]["default"] > 8:
        settings[name] = random.choice(examples(table[name]))
    else:
        del settings[name]


def until_accepted(action: Callable[[], Any], change: Callable[[str], Any]) -> None:
    for _ in range(11):
        try:
            action()
            return
        except Refused as refusal:
            change(str(refusal))
    action()


def as_lua(value: Any, epochs: Optional[int] = None) -> str:
    if isinstance(value, list):
        return "{ " + ", ".join("{ " + entry + " }" for entry in value[:max(1, epochs or 1)]) + " }"
    return value if re.fullmatch(r"-?[\d.]+(e-?\d+)?|true|false", value) else json.dumps(value)


def lua_fields(settings: Settings, epochs: Optional[str] = None) -> str:
    count = int(epochs or settings["epochs"])
    return ", ".join(f"{name} = {as_lua(value, count)}" for name, value in sorted(settings.items()))


def draw_item(random: Random, of_trials: bool, rule: str, metrics: Sequence[str]) -> str:
    """A table or figure with the fields that it needs and a few more. Times differ between equal runs."""
    kinds = listing("items")
    kind = random.choice([name for name in sorted(kinds) if of_trials or not kinds[name]["of_trials"]])
    fields = []
    for name, field in sorted(kinds[kind]["fields"].items()):
        if name not in ("time", "name") and (field["required"] or random.random() < 0.12):
            value = random.choice(field["examples"]).replace('"dbpc"', json.dumps(rule))
            if field.get("names") == "metric" and random.random() < 0.7:
                metric = json.dumps(random.choice(metrics))
                value = "{ " + metric + " }" if value.startswith("{") else metric
            fields.append(f"{name} = {value}")
    return f"{kind} {{ {', '.join(fields)} }}"


def draw_images(random: Random, count: int, side: int) -> List[Image]:
    """A faint band gives the class, so that a network learns something and soon overfits."""
    pixels = side * side
    labels = [index % CLASSES for index in range(count)]
    random.shuffle(labels)
    return [[label, *(random.randrange(160) + 95 * (CLASSES * at // pixels == label) for at in range(pixels))]
            for label in labels]


def write_table(path: str, images: Sequence[Image], names: Sequence[Any] = range(CLASSES),
                splits: Optional[Sequence[str]] = None) -> None:
    lines = [["label", *(f"pixel{at}" for at in range(len(images[0]) - 1))]]
    lines += [[str(names[image[0]]), *map(str, image[1:])] for image in images]
    if splits:
        lines = [[split, *line] for split, line in zip(["split", *splits], lines)]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(",".join(line) + "\n" for line in lines))


class Case:
    """A drawn data set, in the folder `set`, and drawn settings."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.side = self.random.choice([8, 8, 12])
        self.train = draw_images(self.random, 50, self.side)
        self.test = draw_images(self.random, 20, self.side)
        self.write_set("set")
        self.settings = draw_settings(self.random)

    def write_set(self, folder: str, names: Sequence[Any] = range(CLASSES), test: Optional[List[Image]] = None) -> None:
        write_table(f"{folder}/train.csv", self.train, names)
        write_table(f"{folder}/test.csv", test or self.test, names)

    def changed(self, **changes: Any) -> Settings:
        return {"data": "set", **self.settings, **changes}

    def train_words(self, folder: str, **changes: Any) -> List[str]:
        Path(f"{folder}.lua").write_text(f"return {{ {lua_fields(self.changed(**changes))} }}\n")
        return ["train", f"{folder}.lua", "--out", folder]
