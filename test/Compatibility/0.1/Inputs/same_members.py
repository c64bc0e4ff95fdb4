"""Checks that a new manifest has every kind of member that an old one has.

Usage: same_members.py OLD NEW
"""

import json
import sys
from pathlib import Path

# What a reader acts on by value. The compiler is free to choose other names, ops and offsets.
FIXED = ("version", "language", "role", "file", "entry", "subgroup_size", "block")


def members(value, path=""):
    if isinstance(value, list):
        return set().union(*(members(item, path) for item in value))
    if not isinstance(value, dict):
        return set()
    found = {f"{path}.{key}" + (f" = {value[key]}" if key in FIXED else "") for key in value}
    return found.union(*(members(inner, f"{path}.{key}") for key, inner in value.items()))


old, new = (members(json.loads(Path(name).read_text())) for name in sys.argv[1:])
assert old <= new, f"the new manifest lacks {sorted(old - new)}"
