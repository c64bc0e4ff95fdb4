"""Divides every i8 and i16 by constants, and compares a hash of the results with NumPy's."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "Inputs"))
from runner import expect_same, run

DIVISORS = {
    8: [1, 2, 3, 5, 7, 10, 11, 63, 64, 65, 127, -128, -127, -65, -7, -3, -2],
    16: [1, 3, 7, 10, 255, 256, 257, 641, 16385, 32767, -32768, -32767, -1000, -7, -2],
}


def source(op, bits):
    lines = []
    for n, divisor in enumerate(DIVISORS[bits]):
        lines += [
            f"%d{n} = arith.constant {divisor} : !T",
            f"%q{n} = arith.{op} %x, %d{n} : !T",
            f"%w{n} = arith.extui %q{n} : !T to i32",
            f"%m{n} = arith.muli %h{n}, %factor : i32",
            f"%h{n + 1} = arith.addi %m{n}, %w{n} : i32",
        ]
    return f"""sarek.map ins(%xs : tensor<?x!T>) -> tensor<?xi32> (%x: !T) {{
      {" ".join(lines)}
      sarek.yield %h{len(DIVISORS[bits])} : i32
    }}"""


def expected(op, bits, xs):
    kind = f"{'i' if op.endswith('si') else 'u'}{bits // 8}"
    xs, hashes = xs.view(kind).astype(np.int64), np.zeros(len(xs), np.int64)
    for divisor in np.array(DIVISORS[bits]).astype(kind).astype(np.int64):
        rest = np.fmod(xs, divisor)
        result = rest if op.startswith("rem") else (xs - rest) // divisor
        hashes = (hashes * 65599 + result % 2**bits) % 2**32
    return hashes.astype(np.int32)


OPS = ["divsi", "divui", "remsi", "remui"]
for bits in DIVISORS:
    xs = np.arange(2**bits).astype(f"i{bits // 8}")
    results = ", ".join(["tensor<?xi32>"] * len(OPS))
    program = f"""!T = i{bits}
    func.func @main(%xs: tensor<?x!T>) -> ({results}) {{
      %h0 = arith.constant 0 : i32
      %factor = arith.constant 65599 : i32
      {" ".join(f"%{op} = {source(op, bits)}" for op in OPS)}
      return {", ".join(f"%{op}" for op in OPS)} : {results}
    }}"""
    for op, actual in zip(OPS, run(sys.argv[1:], program, [xs], len(OPS)), strict=True):
        expect_same(actual, expected(op, bits, xs), f"{op} of i{bits}")
