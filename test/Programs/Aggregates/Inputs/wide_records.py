"""Usage: wide_records.py sarek-run --device DEVICE"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from runner import expect_same, run

COMMAND = sys.argv[1:]
TYPES = {"i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64}


def records(kinds, rank, folds):
    """Field `n` is `x + n`. With `folds`, each `x` is the sum of a row."""
    rows = "?x" * rank
    fields = "\n".join(
        f"%k{n} = arith.constant {n} : i64\n%s{n} = arith.addi %x, %k{n} : i64"
        + (f"\n%t{n} = arith.trunci %s{n} : i64 to {kind}" if kind != "i64" else "")
        for n, kind in enumerate(kinds)
    )
    names = ", ".join(f"%{'s' if kind == 'i64' else 't'}{n}" for n, kind in enumerate(kinds))
    body = f"{fields}\n%r{rank} = sarek.make({names}) : !R"
    element = "tensor<?xi64>" if folds else "i64"
    if folds:
        body = f"""%zero = arith.constant 0 : i64
        %x = sarek.reduce ins(%a{rank} : {element}) neutral(%zero : i64) (%l: i64, %r: i64) {{
          %sum = arith.addi %l, %r : i64
          sarek.yield %sum : i64
        }}\n{body}"""
    else:
        body = body.replace("%x,", f"%a{rank},")
    result = "!R"
    for level in reversed(range(rank)):
        sizes = "?x" * (rank - level)
        array, mapped = f"tensor<{sizes}{'?x' * folds}i64>", f"tensor<{sizes}!R>"
        header = f"sarek.map ins(%a{level} : {array}) -> {mapped} (%a{level + 1}: {element})"
        body = f"%r{level} = {header} {{ {body}\nsarek.yield %r{level + 1} : {result} }}"
        element, result = array, mapped
    return f"""!R = !sarek.tuple<{", ".join(kinds)}>
    func.func @main(%a0: {element}) -> tensor<{rows}!R> {{ {body}\nreturn %r0 : {result} }}"""


def check_records(kinds, shape, folds=False):
    x = np.random.default_rng(0).integers(-1000, 1000, shape)
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        source = records(kinds, len(shape) - folds, folds)
        (got,) = run([*COMMAND, f"--report={report}"], source, [x], 1)
        launches = json.loads(report.read_text())["launches"]
    x = x.sum(axis=-1) if folds else x
    for n, (name, kind) in enumerate(zip(got.dtype.names, kinds, strict=True)):
        expect_same(got[name], (x + n).astype(TYPES[kind]), f"field {n} of {kinds}")
    assert folds or launches <= 1, f"{launches} launches write {kinds}"


def check_list(order):
    """Rows whose elements repeat, as results and as what a later map reads."""
    row, rows = f"tensor<{len(order)}xi32>", f"tensor<?x{len(order)}xi32>"
    source = f"""func.func @main(%xs: tensor<?xi32>) -> ({rows}, {rows}) {{
      %lists = sarek.map ins(%xs : tensor<?xi32>) -> {rows} (%v0: i32) {{
        %v1 = arith.muli %v0, %v0 : i32
        %v2 = arith.constant 0 : i32
        %v3 = arith.constant 1 : i32
        %list = tensor.from_elements {", ".join(f"%v{n}" for n in order)} : {row}
        sarek.yield %list : {row}
      }}
      %twice = arith.addi %lists, %lists : {rows}
      return %lists, RESULT : {rows}, {rows}
    }}"""
    x = np.arange(-50, 51, dtype=np.int32)
    expected = np.stack([x, x * x, x * 0, x**0], axis=1)[:, order]
    for result, factor in (("%lists", 1), ("%twice", 2)):
        first, second = run(COMMAND, source.replace("RESULT", result), [x], 2)
        expect_same(first, expected, f"list {order}")
        expect_same(second, expected * factor, f"{result} of list {order}")


check_records(["i32"] * 6, (1003,))
check_records(["i32"] * 40, (1003,))
# On a GPU, the widest whose rows a full block gathers, and a subgroup, and one that is too wide.
for width in (15, 119, 120):
    check_records(["i32"] * width, (300,))
check_records(["i64", "i8", "i16", "i32"] * 3, (1003,))
check_records(["i8"] * 11, (37, 29))
check_records(["i16"] * 9, (0, 5))
check_records(["i32"] * 9, (37, 290), folds=True)
check_records(["i64"] * 3, (2, 40_000), folds=True)
for order in ([0], [2, 3], [0, 0, 0, 1, 0, 2], [1] * 12 + [0], [0, 1, 2, 3] * 5):
    check_list(order)
