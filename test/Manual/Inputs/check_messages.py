"""Lists the messages of a page that no source file can produce, and those that the page lacks.

Usage: check_messages.py ROOT PAGE
"""

import ast
import re
import sys
from pathlib import Path

STRING = r'"((?:[^"\\]|\\.)*)"'
# A call that reports an error, to the end of its statement or the start of a block.
CPP_REPORT = (
    r"\b(?:\w*[eE]rror\w*|fail|refuse|reject|unexpected|mismatch)(?:\(|{)"
    rf"((?:[^;\"'{{]|'\\?.'|{STRING})*)"
)
PYTHON_REPORT = r"fail|require|throw|checked|\w+Error"


def cpp_code(text):
    """Without comments, and with neighbouring strings joined."""
    return re.sub(r'"\s*(?:<<\s*)?"', "", re.sub(r"^\s*//.*", "", text, flags=re.M))


def strings_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".py":
        constants = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant))
        return "\n".join(node.value for node in constants if isinstance(node.value, str))
    return cpp_code(text)


def reports_of(path):
    """The fixed text of each message that is written where it is reported."""
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        for call in re.finditer(CPP_REPORT, cpp_code(text)):
            yield "…".join(re.findall(STRING, call[1]))
        return
    for call in ast.walk(ast.parse(text)):
        if isinstance(call, ast.Call) and re.fullmatch(PYTHON_REPORT, ast.unparse(call.func)):
            for argument in call.args:
                parts = argument.values if isinstance(argument, ast.JoinedStr) else [argument]
                yield "".join(str(p.value) if isinstance(p, ast.Constant) else "…" for p in parts)


def is_in(message, text):
    return all(part.strip() in text for part in message.split("…"))


root, page = map(Path, sys.argv[1:])
patterns = ("lib/**/*.cpp", "lib/**/*.h", "tools/**/*.cpp", "python/**/*.cpp", "python/**/*.py")
paths = [path for pattern in patterns for path in sorted(root.glob(pattern))]
sources = [strings_of(path) for path in paths]
cells = re.findall(r"^\| (`.*?`) \|", page.read_text(encoding="utf-8"), re.M)
messages = [message for cell in cells for message in re.findall("`(.*?)`", cell)]
assert messages, f"{page} lists no messages"

faults = [
    f"{page}: nothing reports `{message}`"
    for message in messages
    if not any(is_in(message, source) for source in sources)
]
# One or two words are only a part of a message.
faults += [
    f"{path}: {page.name} lacks `{report}`"
    for path in paths
    for report in reports_of(path)
    if len(re.findall(r"[a-z]{2,}", report)) > 2
    and not any(is_in(message, report) for message in messages)
]
if faults:
    sys.exit("\n".join(faults))
