"""Usage: sorts.py LENGTH sarek-run --device DEVICE

Compares `sarek.sort` with NumPy's stable sort, on arrays of up to LENGTH elements.
"""

import sys

import numpy as np
from runner import Array, expect_same, run

LENGTH = int(sys.argv[1])
COMMAND = sys.argv[2:]
NAMES = {"?": "i1", "b": "i8", "h": "i16", "i": "i32", "l": "i64"}
NAMES |= {"e": "f16", "f": "f32", "d": "f64", "V": "bf16"}

random = np.random.default_rng(0)


def type_of(array: Array) -> str:
    return f"tensor<{'?x' * array.ndim}{NAMES[array.dtype.char]}>"


def bits_of(array: Array) -> Array:
    return array.view(f"u{array.itemsize}")


def order_of(keys: Array, flags: str) -> Array:
    if keys.dtype.char == "V":
        keys = (keys.view("u2").astype("u4") << 16).view("f4")
    elif "unsigned" in flags:
        keys = bits_of(keys)
    if "descending" not in flags:
        return np.argsort(keys, kind="stable")
    return np.asarray(keys.shape[-1] - 1 - np.argsort(keys[..., ::-1], kind="stable")[..., ::-1])


def check(flags: str, *arrays: Array) -> None:
    names = ", ".join(f"%a{number}" for number in range(len(arrays)))
    types = ", ".join(map(type_of, arrays))
    arguments = ", ".join(f"%a{number}: {type_of(array)}" for number, array in enumerate(arrays))
    results = names.replace("%a", "%r")
    source = f"""func.func @main({arguments}) -> ({types}) {{
      {results} = sarek.sort {flags} ins({names} : {types})
      return {results} : {types}
    }}"""
    order = order_of(arrays[0], flags)
    for actual, array in zip(run(COMMAND, source, arrays, len(arrays)), arrays, strict=True):
        expect_same(bits_of(actual), bits_of(array[order]), f"sort {flags} of {types}")


def check_rows(keys: Array) -> None:
    source = f"""!Row = {type_of(keys[0])}
    func.func @main(%keys: {type_of(keys)}) -> tensor<?x?xi64> {{
      %orders = sarek.map ins(%keys : {type_of(keys)}) -> tensor<?x?xi64> (%row: !Row) {{
        %c0 = arith.constant 0 : index
        %length = tensor.dim %row, %c0 : !Row
        %indices = sarek.iota %length : tensor<?xi64>
        %sorted, %order = sarek.sort descending ins(%row, %indices : !Row, tensor<?xi64>)
        sarek.yield %order : tensor<?xi64>
      }}
      return %orders : tensor<?x?xi64>
    }}"""
    expect_same(run(COMMAND, source, [keys], 1)[0], order_of(keys, "descending"), "sorts of rows")


def anything(dtype: str, length: int) -> Array:
    """Random bits, with many ties, and among floats both zeros, infinities and several NaNs."""
    values = np.frombuffer(random.bytes(length * np.dtype(dtype).itemsize), dtype).copy()
    if values.dtype.kind == "f":
        special = random.choice([0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan], length)
        values[::3] = special[::3]
    values[::5] = values[: len(values[::5])][::-1].copy()
    return values


SHORT = LENGTH // 8 + 1
check("", anything("i4", LENGTH))
check("descending", anything("f4", LENGTH), np.arange(LENGTH, dtype="i4"))
check("unsigned", anything("i1", LENGTH), anything("f8", LENGTH), anything("i2", LENGTH))
check("descending unsigned", anything("i8", SHORT), anything("i1", SHORT) > 0)
check("", random.integers(0, 9, SHORT) << 24, np.arange(SHORT))
check("", anything("f8", SHORT), anything("i4", SHORT * 3).reshape(SHORT, 3))
check("", anything("f2", SHORT), *(anything("i4", SHORT) for _ in range(5)))
check("descending", anything("i2", SHORT).view("V2"))
check("unsigned", anything("i1", SHORT) > 0, np.arange(SHORT))
for length in (0, 1):
    check("", anything("i2", length))
# One thread sorts each of many rows, unless they are long.
for count, width in (7, 0), (7, 1), (9, 2), (37, 21), (17, 64), (1, 800), (3, 800):
    check_rows(anything("f4", count * width).reshape(count, width))
for dtype in "i1", "f2", "i8", "f8":
    check_rows(anything(dtype, 11 * 13).reshape(11, 13))
