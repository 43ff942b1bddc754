"""The laws of one run. Each gets a case whose run is in the folder `run`, and returns False if it does not apply."""
import re
import signal
from pathlib import Path
from typing import Any, Dict, List

from draw import CLASSES, Case, draw_images, lua_fields, rows_of, write_table
from program import (Key, Refused, attempt, close, dbpc, final_epoch, interrupt, key_of, record, require,
                     require_among, require_same_run, rows, start, values_at, weights)


def held_out(values: Dict[Key, str]) -> Dict[Key, str]:
    return {key: value for key, value in values.items() if key[0] != "train" and key[1] != "best_epoch"}


def evaluated(folder: str) -> Dict[Key, str]:
    return {key_of(row): row["value"] for row in rows(f"{folder}/metrics.csv")}


def a_stop_changes_no_byte(case: Case) -> bool:
    words = case.train_words("stopped")
    for _ in range(2):
        interrupt(case.random.choice([signal.SIGKILL, signal.SIGINT]), case.random.randint(1, 14), *words)
    dbpc(*words)
    require_same_run("run", "stopped")
    return True


def eval_repeats_the_final_values(case: Case) -> bool:
    if "test" in case.settings.get("skip", ""):
        return False
    dbpc("eval", "run", "--out", "evaluated")
    require_among(held_out(values_at("run")), evaluated("evaluated"), "eval")
    return True


def an_epochs_values_are_those_of_a_run_that_ends_there(case: Case) -> bool:
    """So, too, a shorter run goes on to the bytes of the longer one, unless dbpc says that it cannot."""
    epochs, done = int(case.settings["epochs"]), record("run")["epochs_done"]
    if epochs < 2:
        return False
    try:
        attempt(*case.train_words("longer", epochs=str(case.random.randint(1, epochs - 1))))
        attempt(*case.train_words("longer"))
    except Refused:
        return False
    require_same_run("run", "longer")
    dbpc(*case.train_words("whole", preview="0"))
    for epoch in sorted({final_epoch("whole"), done, case.random.randint(1, done)}):
        try:
            attempt(*case.train_words(f"ends{epoch}", epochs=str(epoch), patience="0"))
        except Refused:
            continue
        stored = {key: value for key, value in values_at("whole", epoch).items() if key[1] != "best_epoch"}
        require_among(stored, values_at(f"ends{epoch}"), f"epoch {epoch}")
        if epoch == final_epoch("whole"):
            require(weights("whole") == weights(f"ends{epoch}"), f"the weights are not those of epoch {epoch}")
    return True


def the_best_weights_outlive_a_divergence(case: Case) -> bool:
    if "tasks" in case.settings or isinstance(case.settings["lr_w"], list):
        return False
    rate, patient = case.settings["lr_w"], {"validation": "10", "patience": "2", "schedule": "constant", "epochs": "2"}
    if "sgd" in rows_of(case.settings["rule"])["optimizer"]["choices"]:
        patient["optimizer"] = "sgd"  # whose steps can overflow
    attempt(*case.train_words("calm", **patient, lr_w=[rate, "0"]))
    if "diverged_in" in record("calm"):
        return False
    status, _ = start(*case.train_words("wild", **patient, lr_w=[rate, "1e6"]))
    require(status == 0, "a run that diverged in its second epoch did not go back to its first")
    dbpc("eval", "wild", "--out", "tamed")
    require_among(held_out(values_at("wild")), evaluated("tamed"), "eval")
    return "diverged_in" in record("wild")


def look_inside(case: Case, **changes: Any) -> Dict[str, List[List[str]]]:
    """By split, the label and a fingerprint of each image."""
    Path("look.lua").write_text(f"""local run = create {{ {lua_fields(case.changed(**changes))} }}
for _, split in ipairs {{ "train", "validation", "test" }} do
  local has_images, images = pcall(run.activities, run, 1, {{ split = split }})
  if has_images then
    local pixels = images:flat()
    local sums, squares = pixels:sum(2), (pixels * pixels):sum(2)
    local labels = run:settings().data_label == "none" and 0 * sums or run:labels {{ split = split }}
    for n = 1, #sums do print("image", split, math.tointeger(labels[n]), sums[n] .. "/" .. squares[n]) end
  end
end
""")
    found: Dict[str, List[List[str]]] = {"train": [], "validation": [], "test": []}
    for line in dbpc("run", "look.lua").splitlines():
        if line.startswith("image\t"):
            found[line.split()[1]].append(line.split()[2:])
    return found


def require_true_confusion(folder: str) -> None:
    accuracy = values_at(folder).get(("test", "accuracy", ""))
    if accuracy:
        cells = rows(f"{folder}/confusion.csv")
        count = sum(int(cell["count"]) for cell in cells)
        right = sum(int(cell["count"]) for cell in cells if cell["label"] == cell["predicted"])
        require(count == record(folder)["images"]["test"] and close(accuracy, 100 * right / count),
                f"{folder}/confusion.csv does not give the accuracy")


def require_true_top5(folder: str) -> None:
    """Equal outputs may be ranked either way."""
    top5 = values_at(folder).get(("test", "accuracy_top5", ""))
    if top5:
        dbpc("eval", folder, "--out", "ranked")
        images, surely, perhaps = rows("ranked/predictions.csv"), 0, 0
        for image in images:
            scores = [float(value) for name, value in image.items() if name.startswith("score")]
            own = float(image[f"score{image['label']}"])
            surely += sum(score >= own for score in scores) <= 5
            perhaps += sum(score > own for score in scores) < 5
        require(surely <= round(float(top5) * len(images) / 100) <= perhaps, f"the outputs give no top-5 of {top5}")


def names_of_classes_change_only_names(case: Case) -> bool:
    names = [f"{letter} tree" for letter in "abcdefghij"]
    case.write_set("named", names)
    dbpc(*case.train_words("renamed", data="named"))
    require_same_run("run", "renamed")
    expected = None if "data_label" in case.settings else names
    require(record("renamed").get("class_names") == expected, "the run has other names for its classes")
    require_true_confusion("run")
    return True


def numbers_of_classes_change_only_names(case: Case) -> bool:
    """The classes become 1, 3, 5, ..., which leaves spare outputs. The weights differ, but no image or label may."""
    if not case.settings["layers"].endswith(f"fc{CLASSES}") or "data_label" in case.settings:
        return False
    odd = [2 * label + 1 for label in range(CLASSES)]
    case.write_set("odd", odd)
    changes = {"data": "odd", "layers": re.sub(r"\d+$", str(2 * CLASSES + 1), case.settings["layers"])}
    if "tasks" in case.settings:
        changes["tasks"] = re.sub(r"(\d+)-(\d+)", lambda span: ",".join(map(str, odd[int(span[1]):int(span[2]) + 1])),
                                  case.settings["tasks"])
    dbpc(*case.train_words("renumbered", **changes))
    require_true_confusion("renumbered")
    if "tasks" not in case.settings:  # which give the classes other outputs
        require_true_top5("renumbered")
    plain, renumbered = look_inside(case), look_inside(case, **changes)
    shares_outputs = case.settings.get("tasks") and case.settings.get("task_outputs") == "shared"
    for split, images in plain.items():
        expected = [int(label) if shares_outputs or int(label) < 0 else odd[int(label)] for label, _ in images]
        require([int(label) for label, _ in renumbered[split]] == expected, f"the {split} split has other labels")
    return True


def every_image_is_in_one_split(case: Case) -> bool:
    found = look_inside(case)
    prints = [fingerprint for images in found.values() for _, fingerprint in images]
    require(len(prints) == sum(record("run")["images"].values()), "run.json counts other images")
    require(len(set(prints)) == len(prints), "an image is in two splits")
    return True


def a_split_column_is_obeyed_or_refused(case: Case) -> bool:
    splits = ["train"] * len(case.train) + ["test"] * len(case.test)
    case.random.shuffle(splits)
    sources = {"train": iter(case.train), "test": iter(case.test)}
    write_table("mixed.csv", [next(sources[split]) for split in splits], splits=splits)
    try:
        attempt(*case.train_words("by_column", data="mixed.csv"))
    except Refused:
        return True
    require_same_run("run", "by_column")
    return True


def eval_scores_no_training_image(case: Case) -> bool:
    """Without a test file the images are split by their places, and those move when the file grows."""
    write_table("all.csv", case.train + case.test)
    try:
        attempt(*case.train_words("held_out", data="all.csv"))
    except Refused:
        return False
    write_table("all.csv", draw_images(case.random, 3, case.side) + case.train + case.test)
    try:
        attempt("eval", "held_out", "--out", "grown")
    except Refused:
        return True
    require_among(held_out(values_at("held_out")), evaluated("grown"), "eval of grown data")
    return True


def nothing_learnt_depends_on_a_test_image(case: Case) -> bool:
    case.write_set("other", test=draw_images(case.random, len(case.test), case.side))
    dbpc(*case.train_words("blind", data="other"))
    require(weights("run") == weights("blind"), "other test images give other weights")
    one, other = ([row for row in rows(f"{run}/metrics.csv") if row["split"] != "test"] for run in ("run", "blind"))
    require(one == other, "other test images give other training or validation figures")
    return True


LAWS = [a_stop_changes_no_byte, eval_repeats_the_final_values, an_epochs_values_are_those_of_a_run_that_ends_there,
        the_best_weights_outlive_a_divergence, names_of_classes_change_only_names,
        numbers_of_classes_change_only_names, every_image_is_in_one_split, a_split_column_is_obeyed_or_refused,
        eval_scores_no_training_image, nothing_learnt_depends_on_a_test_image]
