"""What the speed baselines share."""
import argparse
import statistics
import time
from collections.abc import Callable


def parse(description: str | None, **leading: list[str]) -> argparse.Namespace:
    """`leading` names a script's own first words, with their choices."""
    parser = argparse.ArgumentParser(description=description)
    for name, choices in leading.items():
        parser.add_argument(name, choices=choices)
    parser.add_argument("layers")
    parser.add_argument("--shape", default="1x28x28")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--iterations", type=int, default=8)
    parser.add_argument("--activation", default="relu")
    parser.add_argument("--bias", action="store_true")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", choices=["float32", "tf32"], default="float32")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=3)
    return parser.parse_args()


def report(step: Callable[[], object], wait: Callable[[], object], args: argparse.Namespace) -> None:
    """Prints training images a second: the median of at least three timings, after two that warm up.

    On a GPU a timing has many steps, so that the host can run ahead as it does in training.
    """
    steps = 1 if args.device == "cpu" else 20
    times: list[float] = []
    while len(times) < 5 or sum(times[2:]) < args.seconds:
        began = time.perf_counter()
        for _ in range(steps):
            step()
        wait()
        times.append(time.perf_counter() - began)
    print(f"{steps * args.batch / statistics.median(times[2:]):.1f}")
