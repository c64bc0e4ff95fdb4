"""Lists the links and the paths in the manual that lead nowhere.

Usage: check_links.py ROOT
"""

import re
import sys
from collections import Counter
from pathlib import Path


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(page):
    seen = Counter()
    for title in re.findall(r"^#+ (.*)", prose_of(page), re.M):
        name = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def dead_ends(root, page):
    prose = prose_of(page)
    for link in re.findall(r"\]\(([^):]+)\)", re.sub("`.*?`", "", prose)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield link
    folders = "docs|examples|include/Sarek|lib/[A-Z][a-zA-Z]+|python|scripts|test|tools"
    for path in re.findall(rf"`((?:{folders})/[\w/.-]*)`", prose):
        if not (root / path).exists() and "AREA" not in path:
            yield path


root = Path(sys.argv[1])
pages = [root / "README.md", *root.glob("docs/**/*.md")]
faults = [f"{page}: {end} leads nowhere" for page in pages for end in dead_ends(root, page)]
index = (root / "README.md").read_text(encoding="utf-8")
faults += [
    f"README.md does not list {page}"
    for page in pages[1:]
    if f"({page.relative_to(root)})" not in index
]
if faults:
    sys.exit("\n".join(faults))
