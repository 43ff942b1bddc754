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
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=3)
    return parser.parse_args()


def report(step: Callable[[], object], batch: int, seconds: float) -> None:
    """Prints training images a second: the median of at least three steps, after two that warm up."""
    times: list[float] = []
    while len(times) < 5 or sum(times[2:]) < seconds:
        began = time.perf_counter()
        step()
        times.append(time.perf_counter() - began)
    print(f"{batch / statistics.median(times[2:]):.1f}")
