"""Copies bytecode of version 1 from standard input to standard output, as version 2."""

import sys

# The section of a dialect's version: its id, then its length and its number as varints.
# Dialects come first in a file, and no other one here has a version.
OURS, NEXT = b"\x07\x03\x03", b"\x07\x03\x05"
code = sys.stdin.buffer.read()
assert OURS in code, "expected the bytecode to carry version 1"
sys.stdout.buffer.write(code.replace(OURS, NEXT, 1))
