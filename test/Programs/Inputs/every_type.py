"""Usage: every_type.py sarek-run --device DEVICE"""

import sys

import numpy as np
from runner import Array, expect_same, run

LENGTH = 4099

PROGRAM = """
func.func @main(%x: !Array, %y: !Array, %neutral: !T) -> (!Array, !T, !Array, !Array) {
  %mapped = sarek.map ins(%x, %y : !Array, !Array) -> !Array (%a: !T, %b: !T) {
    %product = MULTIPLY %a, %b : !T
    sarek.yield %product : !T
  }
  %total = sarek.reduce ins(%x : !Array) OPERATOR
  %through = sarek.scan ins(%y : !Array) OPERATOR
  %before = sarek.scan exclusive ins(%mapped : !Array) OPERATOR
  return %mapped, %total, %through, %before : !Array, !T, !Array, !Array
}
""".replace(
    "OPERATOR",
    """neutral(%neutral : !T) (%l: !T, %r: !T) {
    %sum = ADD %l, %r : !T
    sarek.yield %sum : !T
  }""",
)

INTEGERS = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "index": "i8"}
FLOATS = {"f16": "f2", "bf16": "V2", "f32": "f4", "f64": "f8"}


def as_type(values: Array, name: str) -> Array:
    if name == "i1":
        return np.asarray(values % 2 == 1)
    if name == "bf16":
        return np.asarray(values.astype("f4").view("u4") >> 16).astype("u2").view("V2")
    return np.asarray(values.astype((INTEGERS | FLOATS)[name]))


def check(name: str, x: Array, y: Array) -> None:
    """`x` and `y` hold 64-bit integers, whose sums wrap as those of any narrower type do."""
    suffix = "f" if name in FLOATS else "i"
    source = f"!T = {name}\n!Array = tensor<?x!T>" + PROGRAM
    source = source.replace("MULTIPLY", "arith.mul" + suffix).replace("ADD", "arith.add" + suffix)
    inputs = [as_type(values, name) for values in (x, y, np.array(0))]
    expected = {
        "map": x * y,
        "reduce": np.asarray(x.sum()),
        "scan": y.cumsum(),
        "exclusive scan": (x * y).cumsum() - x * y,
    }
    results = run(sys.argv[1:], source, inputs, len(expected))
    for actual, (op, values) in zip(results, expected.items(), strict=True):
        expect_same(actual, as_type(values, name), f"{op} of {name}")


random = np.random.default_rng(0)
for name in INTEGERS:
    check(name, *random.integers(-(2**63), 2**63, (2, LENGTH)))
for name in FLOATS:
    # No sum is above 256, so each is exact in every float type, however it is grouped.
    x, y = random.choice([0, 1, 2], (2, LENGTH), p=[0.97, 0.02, 0.01])
    check(name, x, np.where(x > 0, 1, y) * (np.arange(LENGTH) % 2))
