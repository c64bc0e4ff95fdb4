"""Each Python block of the tutorial prints the text block after it, where `...` is any text."""

import doctest
import linecache
import re
from pathlib import Path

TUTORIAL = Path(__file__).resolve().parents[2] / "docs" / "tutorial.md"


def test_each_block_prints_what_the_page_shows(device, capsys, monkeypatch):
    page = TUTORIAL.read_text()
    blocks = re.findall(r"```python\n([^`]*)```\s+```text\n([^`]*)```", page)
    assert len(blocks) == page.count("```python") > 0
    names = {"__name__": "tutorial"}
    for number, (code, expected) in enumerate(blocks, 1):
        # A notebook keeps its cells' source in the same way.
        file = f"<tutorial block {number}>"
        monkeypatch.setitem(linecache.cache, file, (len(code), None, code.splitlines(True), file))
        exec(compile(code, file, "exec"), names)
        printed = capsys.readouterr().out
        agrees = doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS)
        assert agrees, f"{code}\nprints\n{printed}"


def test_each_link_leads_to_a_file():
    links = re.findall(r"\]\(([\w./-]+)[#)]", TUTORIAL.read_text())
    assert links and not [link for link in links if not (TUTORIAL.parent / link).exists()]
