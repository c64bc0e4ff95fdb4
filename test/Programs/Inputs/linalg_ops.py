"""Checks the functions of linalg_ops.mlir against NumPy.

Usage: linalg_ops.py sarek-run --device DEVICE
"""

import sys
from pathlib import Path

import numpy as np
from runner import run

SOURCE = Path(__file__).with_suffix(".mlir").read_text()
generator = np.random.default_rng(1)


def numbers(*shape, dtype=np.float32):
    """Small integers, whose sums are exact in any order."""
    return generator.integers(-9, 10, shape).astype(dtype)


def ints(*shape):
    return numbers(*shape, dtype=np.int32)


def check(entry, inputs, expected, tolerance=0.0):
    found = run([*sys.argv[1:], f"--entry={entry}"], SOURCE, inputs, len(expected))
    for number, (result, right) in enumerate(zip(found, expected, strict=True)):
        where = f"result {number} of {entry}{[array.shape for array in inputs]}"
        assert result.shape == np.shape(right), f"{where} has shape {result.shape}"
        np.testing.assert_allclose(result, right, rtol=tolerance, err_msg=where)


def products(n, depth, m):
    a, b, c = numbers(n, depth), numbers(depth, m), numbers(n, m)
    x, y, s = numbers(depth), numbers(n), numbers()
    check("products", [a, b, c, x, y, s], [a @ b + c, a @ a.T, a @ x + y, x @ x + s])


def batches(count, n, depth, m):
    a, b = 12 * numbers(count, n, depth, dtype=np.int8), numbers(count, depth, m, dtype=np.int8)
    c, d = ints(count, n, m), ints(n, m)
    each = a.astype(np.int32) @ b
    check("batches", [a, b, c, d], [c + each, d + each.sum(0)])


def elementwise(n, m):
    a, t, column, row, k = numbers(n, m), numbers(m, n), numbers(n, 1), numbers(m), numbers()
    i, j = np.indices((n, m))
    places = np.clip(i * m + (j - 5) % 3 + (j - 5) // 2 - (4 - i) // 3, -1, 40)
    expected = [t.T * k + column - row - a, places.T, t.T + row, np.maximum(a, t.T), a - row, a]
    check("elementwise", [a, t, column, row, k], expected)


def reductions(n, m, k):
    x, middle, s, kept = numbers(n, m, k), numbers(m), numbers(), numbers(n, 1, k)
    kept[0] = np.nan
    least = np.fmin.reduce(np.concatenate([kept, x], 1), 1, keepdims=True)
    expected = [middle + x.sum((0, 2)), x.max(initial=s), least, s * s]
    check("reductions", [x, middle, s, kept], expected)


def identities(m):
    # Rows of one sign show an identity that is on the wrong side of 0.
    x = np.stack([ints(m) + 11, ints(m) - 11, ints(m) | 1])
    s = np.array([15, -15, 7], np.int32)
    rows = np.column_stack([s, x])
    signed = np.add, np.multiply, np.bitwise_and, np.bitwise_or, np.bitwise_xor
    expected = [op.reduce(rows, 1, np.int32) for op in (*signed, np.minimum, np.maximum)]
    expected += [op(rows.view(np.uint32), 1).view(np.int32) for op in (np.min, np.max)]
    check("identities", [x, s], expected)


def ordered(n, m):
    x, s, seed = ints(n, m), ints(n), ints()
    hashed = int(seed)
    for value in x.ravel().tolist():
        hashed = (hashed * 31 + value + 2**31) % 2**32 - 2**31
    rows = np.column_stack([s, x])
    where = np.where(rows.argmax(1) == 0, s, rows.argmax(1) - 1)
    check("ordered", [x, s, seed], [hashed, rows.max(1), where, rows[:, -1], s << m])


def outputs(n, m):
    x, rows, columns, long = ints(n, m), ints(n), ints(m), ints(n + m)
    diagonals = long.copy()
    np.add.at(diagonals, np.indices((n, m)).sum(0), x)
    running = rows[:, None] + x.cumsum(1)
    expected = [rows + x.sum(1), np.maximum(columns, x.max(0)), running, diagonals]
    check("outputs", [x, rows, columns, long], expected)


def windows():
    x, kernel = numbers(2, 7, 8, 3), numbers(3, 2, 3, 4)
    features, pooled = numbers(2, 3, 6, 4), numbers(2, 3, 4, 3)
    taps = (x[:, i : i + 5 : 2, 2 * j : 2 * j + 6] @ kernel[i, j] for i, j in np.ndindex(3, 2))
    largest = np.maximum(pooled, x[:, :6].reshape(2, 3, 2, 4, 2, 3).max((2, 4)))
    check("windows", [x, kernel, features, pooled], [features + sum(taps), largest])


def layer():
    x = numbers(5, 3)
    powers = np.exp(x @ np.array([[1, 2], [-1, 0], [0.5, -2]]) + [0.5, -1])
    check("layer", [x], [powers / powers.sum(axis, keepdims=True) for axis in (1, 0)], 1e-5)


products(17, 19, 13)
products(3, 0, 2)
batches(2, 3, 5, 4)
elementwise(7, 9)
elementwise(0, 3)
reductions(3, 37, 5)
reductions(2, 0, 3)
identities(41)
ordered(4, 11)
ordered(2, 0)
outputs(3, 4)
windows()
layer()
