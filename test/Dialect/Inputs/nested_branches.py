"""Usage: nested_branches.py DEPTH. Each branch uses a number that the one around it made."""

import sys

depth = int(sys.argv[1])
print("func.func @main(%go: i1, %v0: i32) -> i32 {")
for level in range(depth):
    print(f"%r{level} = scf.if %go -> i32 {{\n%v{level + 1} = arith.muli %v{level}, %v0 : i32")
for level in reversed(range(depth)):
    inner = f"%v{depth}" if level == depth - 1 else f"%r{level + 1}"
    print(f"scf.yield {inner} : i32 }} else {{ scf.yield %v0 : i32 }}")
print("return %r0 : i32 }")
