"""Prints the fenced blocks of one language from Markdown pages, with a separator between them.

Usage: examples_of.py LANGUAGE SEPARATOR PAGE...
"""

import re
import sys
from pathlib import Path

language, separator, *pages = sys.argv[1:]
text = "".join(Path(page).read_text(encoding="utf-8") for page in pages)
blocks = re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)
assert blocks, f"there is no {language} block"
sys.stdout.buffer.write(f"{separator}\n".join(blocks).encode())
