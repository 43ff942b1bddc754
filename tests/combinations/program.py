"""Running dbpc, and reading what it writes."""
import csv
import json
import math
import os
import re
import subprocess
from pathlib import Path
from typing import Any, Dict, List, Optional, Tuple

Row = Dict[str, str]
Key = Tuple[str, str, str]  # split, metric and layer

log: List[str] = []  # the commands of the present case, for the report of a failure


class Broken(Exception):
    """A law does not hold."""


class Refused(Exception):
    """dbpc refused a combination before it trained, as it may."""


class Diverged(Exception):
    """The run diverged, and said so."""


def require(condition: Any, message: str) -> None:
    if not condition:
        raise Broken(message)


def trained(output: str) -> bool:
    return re.search(r"epoch [1-9]\d*/\d", output) is not None


def start(*words: str, **environment: str) -> Tuple[int, str]:
    """The exit status, and all that it printed."""
    log.append(" ".join([*(f"{key}={value}" for key, value in environment.items()), "dbpc", *map(repr, words)]))
    done = subprocess.run([os.environ["DBPC"], *words], text=True, errors="replace", stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, env={**os.environ, **environment}, timeout=600)
    return done.returncode, done.stdout


def attempt(*words: str) -> str:
    """A command that may be refused, but only before it trains."""
    status, output = start(*words)
    if status == 2 and not trained(output):
        raise Refused(output.strip())
    if status == 1 and "diverged" in output.splitlines()[-1]:
        raise Diverged()
    require(status == 0 and "stack traceback" not in output, f"it exits with {status}: {output[-1500:]}")
    return output


def dbpc(*words: str) -> str:
    """A command that must work."""
    try:
        return attempt(*words)
    except Refused as refusal:
        raise Broken(f"it is refused: {refusal}") from None


def interrupt(signal: int, rename: int, *words: str) -> None:
    """Each process of the command gets the signal just before it puts its `rename`-th file in place."""
    start(*words, LD_PRELOAD=os.environ["FATAL_RENAME"], SIGNAL=str(int(signal)), RENAME=str(rename),
          ASAN_OPTIONS="verify_asan_link_order=0")


def rows(path: Any) -> List[Row]:
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def key_of(row: Row) -> Key:
    return row["split"], row["metric"], row["layer"]


def record(folder: Any) -> Dict[str, Any]:
    return json.loads(Path(folder, "run.json").read_text())


def final_epoch(folder: Any) -> int:
    return record(folder).get("final_epoch", record(folder)["epochs_done"])


def values_at(folder: Any, epoch: Optional[int] = None) -> Dict[Key, str]:
    """A run's metrics in one epoch, or else its final ones."""
    wanted = str(final_epoch(folder) if epoch is None else epoch)
    return {key_of(row): row["value"] for row in rows(Path(folder, "metrics.csv")) if row["epoch"] == wanted}


def weights(folder: Any) -> bytes:
    return Path(folder, "weights.safetensors").read_bytes()


def require_among(some: Dict[Key, str], others: Dict[Key, str], what: str) -> None:
    for key, value in some.items():
        require(others.get(key) == value, f"{what}: {' '.join(key)} is both {value} and {others.get(key)}")


def require_same_run(one: str, other: str) -> None:
    """run.json has dates and times."""
    for name in sorted({path.name for folder in (one, other) for path in Path(folder).iterdir()} - {"run.json"}):
        first, second = Path(one, name), Path(other, name)
        require(first.exists() and second.exists() and first.read_bytes() == second.read_bytes(),
                f"{first} and {second} differ")


def close(shown: str, computed: float) -> bool:
    return shown != "" and math.isclose(float(shown), computed, rel_tol=1e-5, abs_tol=1e-6)
