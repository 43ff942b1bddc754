"""As much of Markdown as the manual uses: fenced blocks, headings and links."""
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^```(?P<words>.*)\n(?P<text>(?:.*\n)*?)```$", re.MULTILINE)


class Block(NamedTuple):
    line: int
    language: str
    mark: str  # the word after the language, as in ```sh cluster
    text: str
    introduction: str  # the paragraph before it, on one line


def blocks(page: Path) -> list[Block]:
    source, found = page.read_text(), []
    for fence in FENCE.finditer(source):
        before = source[:fence.start()]
        language, _, mark = fence["words"].partition(" ")
        paragraph = before.rstrip().rpartition("\n\n")[2]
        found.append(Block(before.count("\n") + 1, language, mark, fence["text"], " ".join(paragraph.split())))
    return found


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def links(page: Path) -> list[str]:
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page: Path) -> set[str]:
    """GitHub's: lower case, no punctuation, a hyphen for each space, and a number after a repeated heading."""
    headings = re.findall(r"^#+ +(.*)", prose(page), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{repeat}" if repeat else name for name, count in counts.items() for repeat in range(count)}
