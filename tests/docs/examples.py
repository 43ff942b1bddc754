"""Follows pages of the manual as a reader would, each in a folder of its own.

usage: examples.py --given FOLDER [--show] [--plan] PAGE...     with dbpc on the PATH

A block whose paragraph says "Save ... as `NAME`" is written to that file. A block of `sh` is run. A block of `text`
straight after it is what it prints: each line must come, in that order, but its numbers may differ, since processors
round differently. A line of "..." stands for lines that are left out. Any other block is an error.

    ```text sketch   is not output, and is not checked
    ```sh fails      must exit with 1
    ```sh cluster    is run against stand-ins for Slurm's programs, which run an array's first task
    ```sh build      is run, but make only plans its targets
    ```sh gpu        is run on the CPU
    ```sh pytorch    is run if $PYTHON has torch and safetensors; otherwise only its syntax is checked

--given has the files that the reader is taken to have. --show prints all that the commands print. --plan is for the
pages of reference, which also have fragments and slow commands. It checks only the studies that they tell the reader to
save, with --dry-run.
"""
import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from markdown import ROOT, Block, blocks

PYTHON = os.environ.get("PYTHON", "python3")
PYTORCH_PROBE = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ['torch', 'safetensors'])))"
PRELUDES = {
    "": "",
    "fails": "",
    "cluster": 'PATH="$SOURCE/tests/docs/slurm:$PATH"',
    "build": 'make() { command make -C "$SOURCE" --dry-run "$@" MAKE=: >/dev/null; }',
    "gpu": 'dbpc() { command dbpc "${@/#device=cuda*/device=cpu}"; }',
    "pytorch": 'python() { command "$PYTHON" "$@"; }',
}


class Mismatch(Exception):
    pass


def saved_name(block: Block) -> str | None:
    named = re.search(r"\b[Ss]aved?\b[^.]*(?:\.md\)[^.]*)? as `([^`]+)`", block.introduction)
    return named[1] if named else None


def words(line: str) -> list[str]:
    """A line without what rounding or timing may change: ids, numbers, widths of columns, and stars."""
    line = re.sub(r"\b[0-9a-f]{16}\b|[-+−]?\d+(?:[.,:]\d+)*(?:e[-+]?\d+)?\*?", "0", line)
    return re.sub(r"-{2,}", "-", line).split()


def compare(shown: str, printed: str) -> None:
    remaining = map(words, printed.splitlines())
    for line in shown.splitlines():
        if line.strip() not in ("", "...") and words(line) not in remaining:
            raise Mismatch(f"this line is not printed, or not in this order:\n{line}\n--- printed:\n{printed}")


def run(script: str, mark: str, folder: Path) -> str:
    if mark not in PRELUDES:
        raise Mismatch(f"there is no mark '{mark}'")
    only_syntax = mark == "pytorch" and subprocess.run([PYTHON, "-c", PYTORCH_PROBE]).returncode != 0
    shell = ["bash", "-nc" if only_syntax else "-ec", f"set -o pipefail\n{PRELUDES[mark]}\n{script}"]
    environment = {**os.environ, "SOURCE": str(ROOT), "PYTHON": PYTHON}
    done = subprocess.run(shell, cwd=folder, env=environment, text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != (1 if mark == "fails" else 0):
        raise Mismatch(f"this exited with {done.returncode}:\n{script}--- printed:\n{done.stdout}")
    return done.stdout


def follow(page: Path, folder: Path, options: argparse.Namespace) -> bool:
    printed, commands = "", 0
    for block in blocks(page):
        try:
            if name := saved_name(block):
                (folder / name).write_text(block.text)
                if options.plan and re.search(r"^return (study|tune)", block.text, re.MULTILINE):
                    run(f"dbpc run {name} --dry-run\n", "", folder)
                    commands += 1
            elif options.plan:
                continue
            elif block.language == "sh":
                printed = run(block.text, block.mark, folder)
                commands += 1
                if options.show:
                    print(f"$ {block.text}{printed}", flush=True)
            elif block.language != "text":
                raise Mismatch("this block is neither saved nor run")
            elif block.mark != "sketch":
                compare(block.text, printed)
        except Mismatch as mismatch:
            print(f"{page}:{block.line}: {mismatch}", file=sys.stderr)
            return False
    print(f"{page.name}: {commands} blocks of commands", flush=True)
    return commands > 0


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--given", required=True)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--plan", action="store_true")
    parser.add_argument("pages", nargs="+", type=Path)
    options = parser.parse_args()
    failures = 0
    for page in options.pages:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(options.given, folder, symlinks=True, dirs_exist_ok=True)
            failures += not follow(page, Path(folder), options)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
