"""Lists the messages of a page's first column that no source file can produce.

Usage: check_messages.py ROOT PAGE
"""

import ast
import re
import sys
from pathlib import Path


def strings_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".py":
        constants = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant))
        return "\n".join(node.value for node in constants if isinstance(node.value, str))
    code = re.sub(r"^\s*//.*", "", text, flags=re.M)
    return re.sub(r'"\s*(?:<<\s*)?"', "", code)


root, page = map(Path, sys.argv[1:])
patterns = ("lib/**/*.cpp", "lib/**/*.h", "tools/**/*.cpp", "python/sarek/**/*.py")
sources = [strings_of(path) for pattern in patterns for path in root.glob(pattern)]
cells = re.findall(r"^\| (`.*?`) \|", page.read_text(encoding="utf-8"), re.M)
messages = [message for cell in cells for message in re.findall("`(.*?)`", cell)]
assert messages, f"{page} lists no messages"

stale = [
    message
    for message in messages
    if not any(all(part.strip() in source for part in message.split("…")) for source in sources)
]
if stale:
    sys.exit("\n".join(f"{page}: nothing reports `{message}`" for message in stale))
