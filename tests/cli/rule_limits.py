"""Holds one SGD step of each rule to a limit that its theory gives, or to finite differences of its objective.

usage: rule_limits.py PROGRAM, in an empty folder
"""
import json
import math
import random
import runpy
import shutil
import struct
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

Vector = Sequence[float]
Weights = dict[str, list[float]]
Objective = Callable[[Weights, Vector, Vector], float]

read_weights = runpy.run_path(str(Path(__file__).parents[1] / "conformance/check"))["tensors"]
random.seed(1)
# Two classes, so that forward-forward has no choice of wrong label.
IMAGES = [([random.randrange(256) for _ in range(4)], n % 2) for n in range(6)]
SHAPES = {"w1": [5, 4], "w2": [3, 5], "w3": [2, 3], "v1": [5, 4], "v2": [3, 5], "v3": [2, 3], "label": [5, 2],
          "direct2": [5, 2], "direct3": [3, 2], "head2": [2, 5], "head3": [2, 3],
          "precision2": [5], "precision3": [3], "precision4": [2]}
DRAWN = {name: [random.uniform(-0.5, 0.5) for _ in range(math.prod(shape))] for name, shape in SHAPES.items()}
LINKS = ["w1", "w2", "w3"]


def drawn(*names: str) -> Weights:
    return {name: DRAWN[name] for name in [*LINKS, *names]}


def write_weights(weights: Weights) -> None:
    header, data = {}, b""
    for name, values in weights.items():
        header[name] = {"dtype": "F32", "shape": SHAPES[name], "data_offsets": [len(data), len(data) + 4 * len(values)]}
        data += struct.pack(f"<{len(values)}f", *values)
    text = json.dumps(header).encode()
    Path("start.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)


def gradient(rule: str, start: Weights, **settings: object) -> Weights:
    """What one step at a rate of 1 takes from each array."""
    write_weights(start)
    shutil.rmtree("run", ignore_errors=True)
    common = {"data": "six", "layers": "fc5 fc3 fc2", "activation": "tanh", "output": "linear", "epochs": 1, "batch": 6,
              "optimizer": "sgd", "lr_w": 1, "init_from": "start.safetensors", "threads": 1}
    words = [f"{key}={value}" for key, value in (common | settings).items()]
    Path("config.lua").write_text(f'return {{ rule = "{rule}" }}')
    done = subprocess.run([sys.argv[1], "train", "config.lua", *words, "--out", "run"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    end = read_weights(Path("run/weights.safetensors"))
    return {name: minus(start[name], end[name]) for name in start}


def finite_differences(objective: Objective, weights: Weights, name: str) -> list[float]:
    def mean_at(index: int, shift: float) -> float:
        moved = weights | {name: [w + shift * (i == index) for i, w in enumerate(weights[name])]}
        each = [objective(moved, [pixel / 255 for pixel in image], [1 - label, label]) for image, label in IMAGES]
        return sum(each) / len(each)
    return [(mean_at(i, 1e-5) - mean_at(i, -1e-5)) / 2e-5 for i in range(len(weights[name]))]


def agree(found: Vector, wanted: Vector, tolerance: float = 1e-3) -> None:
    assert math.dist(found, wanted) < tolerance * math.hypot(*wanted), f"{found} is not {wanted}"


def agree_by_link(found: Weights, wanted: Weights, factors: Vector = (1, 1, 1)) -> None:
    for name, factor in zip(LINKS, factors):
        agree(found[name], times(factor, wanted[name]))


def times(factor: float, x: Vector) -> list[float]:
    return [factor * value for value in x]


def minus(x: Vector, y: Vector) -> list[float]:
    return [a - b for a, b in zip(x, y, strict=True)]


def plus(x: Vector, y: Vector) -> list[float]:
    return minus(x, times(-1, y))


def squares(x: Vector) -> float:
    return sum(value ** 2 for value in x)


def tanh(x: Vector) -> list[float]:
    return [math.tanh(value) for value in x]


def up(matrix: Vector, x: Vector) -> list[float]:
    return [sum(w * value for w, value in zip(matrix[at:], x)) for at in range(0, len(matrix), len(x))]


def transposed(matrix: Vector, rows: int) -> list[float]:
    columns = len(matrix) // rows
    return [w for column in range(columns) for w in matrix[column::columns]]


def down(matrix: Vector, x: Vector) -> list[float]:
    return up(transposed(matrix, len(x)), x)


def cross_entropy(scores: Vector, label: Vector) -> float:
    return math.log(sum(map(math.exp, scores))) - up(label, scores)[0]


def fa_sends_errors_through_matrices_that_never_change() -> None:
    doubled = drawn() | {f"v{link}": times(2, DRAWN[f"w{link}"]) for link in (1, 2, 3)}
    found = gradient("fa", doubled)
    agree_by_link(found, gradient("backprop", drawn()), (4, 2, 1))
    assert squares(found["v2"]) < 1e-12


def kp_shrinks_the_gap_between_its_matrices_by_the_decay() -> None:
    start = drawn("v1", "v2", "v3")
    found = gradient("kp", start, weight_decay=0.25)
    for w, v in ("w2", "v2"), ("w3", "v3"):
        agree(minus(found[w], found[v]), times(0.25, minus(start[w], start[v])))
    agree_by_link(gradient("kp", start, weight_decay=0), gradient("fa", start))


def dfa_is_backpropagation_in_a_linear_network_with_the_true_matrices() -> None:
    rows = [down(DRAWN["w2"], DRAWN["w3"][at:at + 3]) for at in (0, 3)]
    start = drawn() | {"direct2": transposed(rows[0] + rows[1], 2), "direct3": transposed(DRAWN["w3"], 2)}
    found = gradient("dfa", start | {"direct2": times(3, start["direct2"])}, activation="linear")
    agree_by_link(found, gradient("backprop", drawn(), activation="linear"), (3, 1, 1))


def dtp_follows_its_targets_and_learns_its_inverse() -> None:
    start = drawn("v1", "v2", "v3")

    def layers(w: Weights, x: Vector) -> tuple[Vector, Vector]:
        first = tanh(up(w["w1"], x))
        return first, tanh(up(w["w2"], first))

    def inverse_loss(w: Weights, x: Vector, _: Vector) -> float:
        first, second = layers(w, x)
        return squares(minus(first, tanh(down(w["v2"], second)))) / 2

    def first_loss(w: Weights, x: Vector, label: Vector) -> float:
        first, second = layers(start, x)
        above = plus(second, times(0.5, down(w["w3"], minus(label, up(w["w3"], second)))))
        target = plus(first, minus(tanh(down(w["v2"], above)), tanh(down(w["v2"], second))))
        return squares(minus(target, layers(w, x)[0])) / 2 / 0.5

    found, exact = gradient("dtp", start, target_step=0.5, inverse_noise=0), gradient("backprop", drawn())
    agree(found["w1"], finite_differences(first_loss, start, "w1"))
    agree(found["v2"], finite_differences(inverse_loss, start, "v2"))
    agree(found["w2"] + found["w3"], exact["w2"] + exact["w3"])


def ep_descends_the_loss_at_equilibrium_if_the_nudge_is_small() -> None:
    def loss(w: Weights, x: Vector, label: Vector) -> float:
        second = [0.0] * 3
        for _ in range(40):
            first = tanh(plus(up(w["w1"], x), down(w["w2"], second)))
            second = tanh(plus(up(w["w2"], first), down(w["w3"], up(w["w3"], second))))
        return squares(minus(label, up(w["w3"], second))) / 2

    start = {name: times(0.6, values) for name, values in drawn().items()}  # so that there is one equilibrium
    found = gradient("ep", start, iterations=60, nudged_iterations=60, nudge=0.01)
    agree_by_link(found, {name: finite_differences(loss, start, name) for name in LINKS})


def ff_descends_each_layers_own_loss() -> None:
    def normalised(x: Vector) -> Vector:
        return times(math.sqrt(len(x) / squares(x)), x)

    def layers(w: Weights, x: Vector, label: Vector) -> list[Vector]:
        first = tanh(plus(up(w["w1"], normalised(x)), up(w["label"], times(2, label))))
        return [first, tanh(up(w["w2"], normalised(first)))]

    def loss_of(layer: int) -> Objective:
        def loss(w: Weights, x: Vector, label: Vector) -> float:
            right, wrong = (layers(w, x, shown)[layer] for shown in (label, label[::-1]))
            bar = 0.3 * len(right)
            return math.log1p(math.exp(bar - squares(right))) + math.log1p(math.exp(squares(wrong) - bar))
        return loss

    def classifier_loss(w: Weights, x: Vector, label: Vector) -> float:
        return cross_entropy(up(w["w3"], normalised(layers(w, x, [0.5, 0.5])[1])), label)

    start = drawn("label")
    found = gradient("ff", start, output="softmax", threshold=0.3, label_strength=2)
    for name, loss in {"w1": loss_of(0), "label": loss_of(0), "w2": loss_of(1), "w3": classifier_loss}.items():
        agree(found[name], finite_differences(loss, start, name))


def local_descends_each_layers_own_loss() -> None:
    def first(w: Weights, x: Vector, label: Vector) -> float:
        return cross_entropy(up(w["head2"], tanh(up(w["w1"], x))), label)

    def second(w: Weights, x: Vector, label: Vector) -> float:
        return cross_entropy(up(w["head3"], tanh(up(w["w2"], tanh(up(w["w1"], x))))), label)

    start = drawn("head2", "head3")
    found = gradient("local", start)
    for name, loss in {"w1": first, "head2": first, "w2": second, "head3": second}.items():
        agree(found[name], finite_differences(loss, start, name))
    agree(found["w3"], gradient("backprop", drawn())["w3"])


def precision_is_pc_while_all_precisions_are_equal() -> None:
    start = drawn() | {name: [math.log(2)] * shape[0] for name, shape in SHAPES.items() if "precision" in name}
    found = gradient("precision", start, iterations=5, lr_y=0.2)
    agree_by_link(found, gradient("pc", drawn(), iterations=5, lr_y=0.2), (2, 2, 2))

    def surprise(w: Weights, x: Vector, label: Vector) -> float:
        error = minus(label, up(w["w3"], tanh(up(w["w2"], tanh(up(w["w1"], x))))))
        return sum(math.exp(p) * (e ** 2 + 0.3) - p for p, e in zip(w["precision4"], error)) / 2

    found = gradient("precision", start, iterations=0, variance_floor=0.3)
    agree(found["precision4"], finite_differences(surprise, start, "precision4"))


def spiking_is_backpropagation_scaled_by_layer_if_only_spikes_count() -> None:
    """A layer k below the output moves by lr_y^k of its gradient, and its own spike takes back lr_y of that."""
    found = gradient("spiking", drawn(), iterations=6, lr_y=0.4, rest_precision=0)
    agree_by_link(found, gradient("backprop", drawn()), (0.4 ** 2 * 0.6, 0.4 * 0.6, 1))


def alm_goes_from_pc_to_backpropagation() -> None:
    brief = {"iterations": 5, "lr_y": 0.2}
    agree_by_link(gradient("alm", drawn(), lr_multiplier=0, **brief), gradient("pc", drawn(), **brief))
    agree_by_link(gradient("alm", drawn(), iterations=500, lr_y=0.2), gradient("backprop", drawn()))


def main() -> None:
    Path("six").mkdir()
    for split in "train", "test":
        Path(f"six/{split}.csv").write_text("".join(",".join(map(str, [label, *x])) + "\n" for x, label in IMAGES))
    fa_sends_errors_through_matrices_that_never_change()
    kp_shrinks_the_gap_between_its_matrices_by_the_decay()
    dfa_is_backpropagation_in_a_linear_network_with_the_true_matrices()
    dtp_follows_its_targets_and_learns_its_inverse()
    ep_descends_the_loss_at_equilibrium_if_the_nudge_is_small()
    ff_descends_each_layers_own_loss()
    local_descends_each_layers_own_loss()
    precision_is_pc_while_all_precisions_are_equal()
    spiking_is_backpropagation_scaled_by_layer_if_only_spikes_count()
    alm_goes_from_pc_to_backpropagation()


if __name__ == "__main__":
    main()
