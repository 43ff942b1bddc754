"""Draws combinations of rules, settings and report items. Each is refused before it trains, or keeps every law."""
import argparse
import collections
import contextlib
import itertools
import os
import shutil
import sys
import tempfile
import time
from random import Random
from typing import Any, Callable, Counter, Sequence

import program
import run_laws
import study_laws
from draw import Case, amend, until_accepted
from program import Broken, Diverged, Refused, attempt, values_at

CASES = 32  # about a minute
STUDY_EVERY = 4  # a study's laws take longer than a run's
ALL_LAWS = [*run_laws.LAWS, study_laws.arms_that_share_a_run_train_alike, *study_laws.LAWS]


def check_case(seed: int, only: str, held: Counter[str]) -> None:
    case = Case(seed)

    def hold(laws: Sequence[Callable[[Any], bool]], subject: Any) -> None:
        """Each law has its own random stream, so that it draws the same when it is run alone."""
        for law in [law for law in laws if only in law.__name__]:
            program.log.append(f"# {law.__name__}")
            case.random = Random(f"{seed} {law.__name__}")
            with contextlib.suppress(Diverged, Refused):  # a variant of the case, which the law needed
                held[law.__name__] += law(subject)

    until_accepted(lambda: attempt(*case.train_words("run")), lambda why: amend(case.random, case.settings, why))
    held["cases that trained"] += 1
    hold(run_laws.LAWS, case)
    if seed % 2 == 1:
        hold([study_laws.arms_that_share_a_run_train_alike], case)
    if seed % STUDY_EVERY == 0 and values_at("run") and any(only in law.__name__ for law in study_laws.LAWS):
        program.log.append("# the study")
        case.random = Random(f"{seed} study")
        hold(study_laws.LAWS, study_laws.Study(case, seed // STUDY_EVERY))


def passes(seed: int, only: str, held: Counter[str]) -> bool:
    """A case that fails keeps its folder."""
    folder = tempfile.mkdtemp(prefix=f"dbpc-case-{seed}-")
    os.chdir(folder)
    program.log.clear()
    try:
        check_case(seed, only, held)
    except (Diverged, Refused) as reason:
        print(f"Seed {seed} is left: {type(reason).__name__} {reason}", flush=True)
    except (Broken, OSError, LookupError, ValueError) as fault:  # or a missing or odd file
        last_law = max([at for at, line in enumerate(program.log) if line.startswith("#")], default=0)
        print(f"Seed {seed} FAILS in {folder}", f"{type(fault).__name__}: {fault}", *program.log[last_law:][:12],
              sep="\n    ", flush=True)
        return False
    os.chdir("/")
    shutil.rmtree(folder)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first case's seed")
    parser.add_argument("--cases", type=int, default=CASES)
    parser.add_argument("--minutes", type=float, help="go on for this long, in place of --cases")
    parser.add_argument("--law", default="", help="only the laws with this text in their names")
    parser.add_argument("--first-failure", action="store_true", help="stop there")
    options = parser.parse_args()
    began, failures = time.monotonic(), 0
    held: Counter[str] = collections.Counter()
    for count in itertools.count():
        ended = time.monotonic() - began > 60 * options.minutes if options.minutes else count == options.cases
        if ended or (failures and options.first_failure):
            break
        failures += not passes(options.seed + count, options.law, held)
    for name, times in held.items():
        print(f"{times:5} {name.replace('_', ' ')}")
    print(f"{count} cases from seed {options.seed}: {failures} failed. --seed N --cases 1 repeats one.")
    # A draw that dbpc nearly always refused would check nothing.
    untried = [law.__name__ for law in ALL_LAWS if not held[law.__name__]]
    if count >= CASES and not options.law and not failures and (untried or held["cases that trained"] < count / 2):
        print("Too few cases trained, or these laws never applied:", *untried)
        return 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
