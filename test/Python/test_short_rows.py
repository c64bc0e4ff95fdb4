"""Rows so short that each lane of the CPU takes one, and rows that take several passes."""

import numpy as np
import pytest
from plain import agrees, assert_same, ramp

import sarek as sk

SHORT = [
    ramp(75, width, dtype=dtype)
    for width, dtype in [(2, "f8"), (3, "f4"), (4, "i8"), (5, "i2"), (7, "i1"), (8, "f4")]
]
LONG = [ramp(5, 43, dtype=np.float32), ramp(3, 100)]


@agrees(*((m, m[1] + 1) for m in SHORT))
def test_two_results_of_short_rows(m, scale):
    return m * scale, (m + scale)[:, ::-1]


@agrees(*SHORT[:3])
def test_scans_of_short_rows(m):
    return np.cumsum(m, axis=1)


@agrees(*((SHORT[1], ramp(3, columns, dtype=np.float32)) for columns in (2, 3)))
def test_narrow_products(a, b):
    return a @ b


@pytest.mark.parametrize("shared", [False, True])
def test_a_thread_sees_the_fields_that_it_has_written(shared):
    @sk.kernel
    def chain(source, m):
        i = sk.index()
        if i != 20:
            m[i * 3 + 2] = source[i * 3] + 1
            m[i * 3] = source[i * 3 + 2] * 2
            m[i * 3 + 1] = source[i * 3] - 3

    m, expected = ramp(225, dtype=np.int32), ramp(225, dtype=np.int32)
    source, original = (m, expected) if shared else (m.copy(), m.copy())
    for i in np.delete(np.arange(0, 225, 3), 20):
        expected[i + 2] = original[i] + 1
        expected[i] = original[i + 2] * 2
        expected[i + 1] = original[i] - 3
    chain.launch(source, m, shape=75)
    assert_same(m, expected)


@pytest.mark.parametrize("step", [0, 1, 2])
def test_a_row_is_updated_in_place(step):
    def update(m, i):
        for column in range(3):
            m[i, column] = m[i, (column + step) % 3] * 2 + column

    m, expected = ramp(75, 3, dtype=np.int32), ramp(75, 3, dtype=np.int32)
    for i in range(75):
        update(expected, i)
    sk.kernel(lambda m: update(m, sk.index())).launch(m, shape=75)
    assert_same(m, expected)


@agrees(*LONG)
def test_a_pass_that_repeats_the_last(m):
    powers = np.exp(m - m.max(axis=1, keepdims=True))
    total = powers.sum(axis=1, keepdims=True)
    return powers / total, powers * powers - total


@agrees(*LONG)
def test_a_pass_that_nearly_repeats_the_last(m):
    total = np.exp(m - 1).sum(axis=1, keepdims=True)
    return np.exp(1 - m) / total, np.exp(m[:, ::-1] - 1) / total


@agrees(*LONG)
def test_ordered_reductions_of_rows(m):
    return m.argmin(axis=1), m.argmax(axis=1)
