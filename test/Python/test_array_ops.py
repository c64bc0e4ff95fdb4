"""sk.map, sk.reduce and the other array ops, and random numbers."""

import math
import operator

import numpy as np
from plain import assert_same, ramp

import sarek as sk


def test_maps(device):
    @sk.jit
    def run(x, m):
        pairs = sk.map(lambda a, b: (a + b, a < b), x, x[::-1])
        rows = sk.map(lambda row: row[1:] / row.max(), m)
        table = sk.tabulate(m.shape, lambda i, j: m[i - 1, j] + j)
        return pairs, rows, table, sk.map(lambda pair: pair[0] * pair[1], (x, sk.iota(len(x))))

    x, m = ramp(7, dtype=np.int32), ramp(3, 4, dtype=np.float32)
    table = np.roll(m, 1, axis=0) + np.arange(4, dtype=np.float32)
    expected = (x + x[::-1], x < x[::-1]), m[:, 1:] / m.max(1)[:, None], table, x * np.arange(7)
    assert_same(run(x, m), expected)


def test_a_body_may_write_its_own_arrays():
    def tally(row):
        counts = np.zeros(3, np.int32)
        for value in row:
            counts[value % 3] += 1
        return counts

    m = ramp(4, 5, dtype=np.int64)
    assert_same(sk.map(tally, m), np.array([tally(row) for row in m]))


def test_reduce_and_scan(device):
    def compose(f, g):
        return f[0] * g[0], f[1] * g[0] + g[1]

    @sk.jit
    def run(x, m):
        gap = sk.reduce(
            lambda a, b: a if a > b else b, 0, sk.map(lambda a, b: b - a, x[:-1], x[1:])
        )
        affine = sk.scan(compose, (1, 0), (x[:3], x[1:4]))
        before = sk.scan(operator.add, 0, x, exclusive=True)
        positive = sk.reduce(operator.add, 0, x > 0)
        return (
            gap,
            affine,
            before,
            positive,
            sk.reduce(np.maximum, -math.inf, m),
            sk.reduce(min, 9, x[:0]),
        )

    x, m = np.array([2, 3, 1, 5, -4], np.int32), ramp(3, 4, dtype=np.float32)
    affine = np.array([2, 6, 6], np.int32), np.array([3, 10, 15], np.int32)
    before = np.array([0, 2, 5, 6, 11], np.int32)
    assert_same(run(x, m), (np.int32(4), affine, before, np.int64(4), m.max(0), np.int32(9)))


def test_moving_elements(device):
    @sk.jit
    def run(x, at):
        kept = sk.filter(lambda pair: pair[0] > 0, (x, at))
        bins = np.zeros(3, x.dtype)
        grid = sk.hist(operator.add, 0, np.zeros((2, 2), np.int32), (at % 2, at // 2), 1)
        moved = sk.scatter(bins, at[1:], x[1:]), sk.hist(operator.add, 0, bins, at, x)
        return kept, moved, grid, sk.sort((x, at), descending=True), bins

    x, at = np.array([1, -2, 4, 8, 3], np.float32), np.array([2, 0, 2, -1, 3], np.int32)
    kept = [1, 4, 8, 3], [2, 2, -1, 3]
    ordered = [8, 4, 3, 1, -2], [-1, 2, 3, 2, 0]
    expected = kept, ([-2, 0, 4], [-2, 0, 5]), [[1, 2], [0, 1]], ordered, [0, 0, 0]
    assert_same(run(x, at), expected)


def test_integer_division_rounds_down(device):
    a, b = np.array([-7, 7, -7, 7], np.int32), np.array([2, -2, -2, 2], np.int32)
    quotients, remainders = sk.map(lambda a, b: (a // b, a % b), a, b)
    assert (quotients.tolist(), remainders.tolist()) == ([-4, -4, 3, 3], [1, -1, -1, 1])


def test_outside_jit():
    x, scale = np.array([3, 200, 1], np.uint8), 2
    assert_same(sk.map(lambda v: v * scale, x), x * scale)
    assert_same(sk.reduce(max, 0, x), np.uint8(200))
    assert_same(sk.sort(x, descending=True), np.sort(x)[::-1])
    assert_same(sk.tabulate(3, lambda i: i / 2), np.arange(3) / 2)
    assert_same(sk.iota(3), np.arange(3))
    assert_same(sk.intrinsic("Int32.popcount")(x), np.array([2, 3, 1], np.int32))


def test_random(device):
    @sk.jit
    def draw(key, n):
        one_by_one = sk.tabulate(n, lambda i: sk.random.uniform(key, i))
        counters = sk.iota(n)
        normal = sk.random.normal(key + 1, counters, np.float64)
        return one_by_one, sk.random.uniform(key, counters), sk.random.bits(key, counters), normal

    one_by_one, uniform, bits, normal = map(np.asarray, draw(0, 4000))
    assert bits.dtype == np.uint32 and bits[0] == 0x6627E8D5
    assert_same(uniform, (bits >> 8).astype(np.float32) / 2**24)
    assert_same(one_by_one, uniform)
    assert normal.dtype == np.float64 and abs(normal.mean()) < 0.1 and abs(normal.std() - 1) < 0.1
