"""Prints each link of the manual that leads nowhere, and each page or picture that no link leads to."""
import sys
from pathlib import Path
from urllib.parse import unquote

from markdown import ROOT, anchors, links


def faults(root: Path) -> list[str]:
    manual = sorted((root / "docs").rglob("*.md"))
    unlinked = {*manual, *(root / "docs").rglob("*.png")}
    found = []
    for page in [*sorted(root.glob("*.md")), *manual]:
        for link in links(page):
            if "://" in link:
                continue
            path, _, anchor = unquote(link).partition("#")
            target = (page.parent / path).resolve() if path else page
            if not target.exists():
                found.append(f"{page.relative_to(root)}: there is no {path}")
            elif anchor and anchor not in anchors(target):
                found.append(f"{page.relative_to(root)}: {target.name} has no heading #{anchor}")
            if target != page:
                unlinked.discard(target)
    return found + [f"no page links to {path.relative_to(root)}" for path in sorted(unlinked)]


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT)) or None)
