"""NumPy's functions, types, indexing and views mean what they do in NumPy."""

import math

import numpy as np
import pytest
from plain import agrees, assert_same, ramp

import sarek as sk

M = ramp(4, 6)
MATRICES = M, ramp(1, 1), ramp(0, 3), ramp(3, 0)


@agrees(*((ramp(7, dtype=a), ramp(7, dtype=b)[::-1].copy(), 3, 0.5) for a, b in [
    (np.int8, np.uint8), (np.uint64, np.int32), (np.float32, np.int16), (np.float16, np.int8),
]))  # fmt: skip
def test_promotion(a, b, k, r):
    return a + b, a * k, a - r, a / k, a < b, b >= -1, a[0] * 2, np.maximum(a, b), np.sqrt(b)


@agrees(*((ramp(11, dtype=type),) for type in (np.int8, np.uint32, np.int64)))
def test_integer_operators(x):
    y = x[::-1] | 1
    shifts = x << (y & 63), x >> (y & 63), x >> 1
    return x // y, x % y, x // 4, x % 4, x**3, x ** (y & 7), -x, ~x, abs(x), np.sign(x), shifts


@agrees(np.array([-7.5, -0.0, 0.3, 2.0, np.inf, np.nan], np.float32))
def test_float_functions(x):
    y = x[::-1]
    tests = np.isnan(x), np.isinf(x), np.signbit(x), x != y, np.logical_and(x, y)
    rounding = np.floor(x), np.rint(x), np.round(x, 1), x // y, x % y, np.sign(x)
    others = np.exp(x), np.hypot(x, y), np.logaddexp(x, y), np.fmin(x, y), np.minimum(x, y), x**0.5
    return tests, rounding, others, np.clip(x, 0, 1), np.where(x > 0, x, 0), np.square(x)


@agrees((ramp(3, dtype=np.uint8), 7), (ramp(3, dtype=np.uint8), 300))
def test_a_python_integer_must_fit(x, k):
    return x + k, (x > 1) + (x > 2), ~(x > 1), (x > 1) * 2, x.astype(np.int8), np.float32(k)


@agrees((M, ramp(6)), (M, ramp(1)), (ramp(4, 1), ramp(6)), (ramp(0, 1), ramp(2)), (M, ramp(5)))
def test_broadcasting(m, v):
    return m + v, np.exp(m) * v[None, :], v[:, None] - v, m[:, None, :] * m[None] + v


@agrees(*((ramp(5), i) for i in (0, -1, -5, 5, -6)))
def test_indices(x, i):
    return x[i], x[1:][i // 2], x[-1]


@agrees(*((ramp(n), *s) for n in (0, 7) for s in [(1, 5, 1), (-99, 99, 2), (5, -9, -2), (4, 2, 1)]))
def test_slices(x, a, b, c):
    return x[a:b:c], x[a:], x[:b], x[::c], x[1:-1], x[-2:], x[::-1][a:b], x[9:], len(x[a:b:c])


@agrees(*MATRICES, M.T, ramp(8, 9)[::-2, 1:])
def test_views(m):
    return m.T, m[:, None], m[::2, ::-1], m[..., 1:].T, m[1:, :-1] + 1, m.shape, m.size, m.ravel()


@agrees((M, np.array([3, -1, 0, 0])), (M, np.array([], np.int64)), (M, np.array([4])))
def test_index_arrays_and_masks(m, i):
    cube = m.reshape(4, 2, 3)
    mixed = cube[i, :, i % 3], cube[:, 1, i % 3], cube[0, :, i % 3], m[i[:, None], i]
    return m[i], m[:, i], m[i, i], m[m > 0], m[m[:, 0] > 0], m[:, m[0] > 0], m[[0, 2]], mixed


@agrees(*MATRICES, ramp(3, 5, dtype=np.int8), M.T)
def test_sums(m):
    totals = m.sum(), np.sum(m, axis=0), m.sum(-1, keepdims=True), m.prod(axis=1), m.mean(axis=0)
    return totals, m.cumsum(), np.cumsum(m, axis=0), (m > 0).sum(), m.any(axis=1), np.all(m)


@agrees(*MATRICES, np.array([[1, np.nan, 3, np.nan], [-np.inf] * 4]), ramp(3, 9, dtype=np.uint8))
def test_extremes(m):
    return m.min(), np.max(m, axis=0), m.argmax(), np.argmin(m), m.argmin(axis=1), m.argmax(axis=1)


@agrees(ramp(2, 3, 4))
def test_more_axes(t):
    spread = t.var(axis=1), t.std(ddof=1), np.linalg.norm(t, axis=-1)
    moved = t.transpose(2, 0, 1), t.swapaxes(0, 2), np.flip(t, 1), np.roll(t, 2, axis=2)
    return t.sum(axis=(0, 2)), t @ t.mT, np.dot(t, t[0].T), t.reshape(-1, 4), spread, moved


@agrees((M, ramp(6, 2)), (ramp(2, 0), ramp(0, 3)), (M, M))
def test_products(a, b):
    return a @ b, a[0] @ b, a @ b[:, 0], np.dot(a[0], b[:, 1]), np.outer(a[0], b[:, 0])


@agrees((3, 0.5), (0, 2.0), (-1, 1.0))
def test_creation(n, r):
    filled = np.zeros(n), np.ones((n, 2), np.int32), np.full((2, n), r), np.zeros_like(np.arange(n))
    ranges = np.arange(n, -4, -2), np.arange(0, n, r), np.arange(n, dtype=np.float32)
    listed = np.array([[n, 2], [r, 4]]), np.array([i * r for i in range(n)]), np.eye(n)
    return filled, ranges, listed, np.linspace(0, r, n)


@agrees((M, ramp(6, dtype=np.uint8)), (ramp(2, 0), ramp(0, dtype=np.uint8)))
def test_joining_and_counting(m, k):
    joined = np.concatenate((m, m[:1])), np.concatenate([m, m], axis=1), np.stack((m[0], k), 1)
    repeated = np.repeat(m, 2), m.repeat(k, axis=1)
    return (
        joined,
        repeated,
        np.bincount(k),
        np.bincount(k, m[0], 12) * 1.0,
        np.nonzero(m),
        np.diff(m),
    )


@agrees(ramp(3, 11), ramp(3, 131), ramp(2, 5, dtype=np.uint8), ramp(2, 3, 4) // 2, ramp(1, 0))
def test_sorting(m):
    order = np.argsort(m[0], kind="stable"), m.argsort(axis=0, kind="stable")
    return np.sort(m[0]), np.sort(m), np.sort(m, axis=None), order


@agrees(M)
def test_optional_arguments(m):
    row, odd = m[0], m[0] / m[1, ::-1] * np.array([np.inf, np.nan, -np.inf, 1, 1, 1])
    moved = np.flip(m, (0, 1)), np.roll(m, (1, 2), (1, 0)), np.expand_dims(row, (0, -1))
    norms = np.linalg.norm(row, 1), np.linalg.norm(m, np.inf, 1), np.linalg.norm(m, "fro")
    tests = np.nan_to_num(odd, posinf=1, neginf=-2), np.isclose(odd, odd, equal_nan=True)
    return moved, norms, tests, np.diff(m, 2), np.subtract.outer(m, row)


@agrees(np.array([[np.nan, np.nan], [np.nan, 2], [np.inf, np.nan]], np.float32))
def test_extremes_that_pass_over_nans(m):
    started = np.fmin.reduce(m, axis=1, initial=np.inf), np.fmax.reduce(m[0], initial=1.5)
    return np.fmin.reduce(m, axis=1), np.fmax.reduce(m[0]), np.fmax.accumulate(m[1]), started


@agrees(np.array([2**63 + 5, 26, 0], np.uint64))
def test_divisors_of_large_unsigned_numbers(x):
    return np.gcd(x, x[0]), np.lcm(x, x[0] // 13), math.gcd(x[0], -39), math.lcm(-4, x[1])


# Writes


@agrees(M)
def test_results_into_out(m):
    np.clip(m, -2, 3, out=m).sum(axis=1, out=m[:, 0])
    np.float64(m)[2] -= m.astype(np.float64)[0]
    np.array(m, copy=False)[1] += np.array(m, copy=True)[0]
    return np.matmul(m, m.T, out=m[:, :4])


def write_everywhere(m):
    m[0, 0] = 9
    row = m[1]
    row[::2] = -1
    row += 2
    m.T[2] *= 3
    m[1:] = m[:-1]
    m[:, -1] = m[:, 0] + m[0, 1]
    m[m > 4] = 4
    m[[0, 2, 0], 1] = m[1, :3]
    m[None, 3, 1:3] = [7, 8]
    for i in range(1, m.shape[1]):
        m[2, i] += m[2, i - 1]
    return row.sum()


@agrees(M, ramp(6, 4).T, ramp(9, 12, dtype=np.int32)[::-2, ::3])
def test_writes_to_an_argument(m):
    return write_everywhere(m)


@agrees(M)
def test_writes_to_a_local_array(m):
    local = m.copy()
    before = local + 0
    flat = local.reshape(-1)
    flat[3], flat[5:9] = 1, 2
    np.add.at(flat, np.array([1, 1, 2]), 5)
    local[local < 0] += 10
    return write_everywhere(local), local, flat, before


def scatter_everywhere(x, i):
    m = x.reshape(-1, 4)
    x[i] = np.arange(len(i))
    x[i // 2] = x[: len(i)]
    m[i % 3, i % 2] = x[i] * 2
    m[i % 5] = m[::-1][i % 7] + i[:, None]
    m.T[1, i % 6] = 3
    np.add.at(x[::-1], i, i)
    np.maximum.at(m, i % 2, m[3])
    return x


FEW, MANY = np.array([5, -1, 5, 2]), ramp(150, dtype=np.int64) * 13


@pytest.mark.parametrize("i", [FEW, MANY, FEW[:0]])
def test_the_last_write_to_a_place_wins(i):
    expected = scatter_everywhere(ramp(200), i)
    mine = ramp(200)
    assert_same(sk.jit(lambda x, i: scatter_everywhere(x + 0, i))(mine, i), expected)
    sk.jit(scatter_everywhere)(mine, i)
    assert_same(mine, expected)


@agrees((np.array([1, 2, 0, 1]), 0), (np.arange(40), 0), (np.arange(40), 39), (np.arange(4), 3))
def test_indices_are_read_before_they_are_written(k, shift):
    local = k.copy()
    local[local[:3]] = local[1:4]
    k[k[:3] + shift] = k[1:4]
    return local


@agrees((ramp(8), 0), (ramp(8), 3), (ramp(8), 4))
def test_swapping_two_arrays(u, steps):
    a, b = u.copy(), np.zeros_like(u)
    for _ in range(steps):
        b[1:-1] = a[:-2] + a[2:]
        a, b = b, a
    new = np.zeros_like(u)
    for _ in range(steps):
        new[1:-1] = u[:-2] - u[2:]
        u, new = new, u
    return a, b, u


@agrees((ramp(4), True), (ramp(4), False))
def test_an_array_that_may_be_another(x, flag):
    a, b = x + 1, x + 2
    either = a if flag else b
    either[0] = 100
    tail = x
    while len(tail) > 1 and flag:
        tail = tail[1:]
        tail[0] += 1
    return a, b, either


@agrees((ramp(5), 0), (ramp(5), 3))
def test_arrays_in_loops(x, steps):
    total = np.zeros(len(x))
    for step in range(steps):
        x = np.concatenate((x, x[:1] * 2))
        if step % 2:
            total += x[1:6]
    return x, total


@agrees((np.array([1.0, np.nan, -np.inf]), ramp(3, dtype=np.int16)))
def test_composite_functions(x, k):
    return np.isclose(x, 1 + 1e-7), np.nan_to_num(x), np.gcd(k, 4), np.lcm(k, 4), np.divmod(k, 4)


@agrees(ramp(3, 4))
def test_writes_through_rows_and_reshapes(m):
    for r in m:
        r -= r.mean()
    for i, r in enumerate(m.T):
        r[0] = i
    m.reshape(-1)[::3] = 7
    m.reshape(2, 6)[1, :2] += 1
    m[1].sort()
    np.multiply(m, 2, out=m)
    m[:] = m[::-1]
    m[:2, :2] = m[:2, :2].T


@agrees(ramp(4, 4) + 9 * np.eye(4))
def test_elimination_with_pivots(a):
    a = a.copy()
    n = len(a)
    for k in range(n):
        p = k + np.argmax(abs(a[k:, k]))
        a[[k, p]] = a[[p, k]]
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
    return a


@agrees(30, 0, 2)
def test_sieve(n):
    s = np.ones(n, bool)
    s[:2] = False
    for i in range(2, int(n**0.5) + 1):
        if s[i]:
            s[i * i :: i] = False
    return np.arange(n)[s]


@agrees(np.array(3.0))
def test_an_array_with_no_axes(x):
    x[()] = 4
    x += 1
    x[...] *= 2
    return float(x)


@agrees((ramp(5), ramp(5) > 0))
def test_take_counts_with_booleans(x, flags):
    return np.take(x, flags)


@agrees((ramp(4, dtype=np.uint8), np.array([3.0, 1.0])), (ramp(4), np.array([0.5, -2.0])))
def test_at_with_values_of_another_type(x, values):
    np.add.at(x, [1, 1], values)
    np.subtract.at(x, [1, 0], 2)
    np.maximum.at(x, [2, 2], values)


@pytest.mark.parametrize(("ufunc", "value"), [(np.multiply, 1.5), (np.maximum, np.int64(-1))])
def test_at_refuses_a_value_that_it_would_change(ufunc, value):
    with pytest.raises(ValueError, match="uint8 cannot hold"):
        sk.jit(lambda x, value: ufunc.at(x, [0, 0], value))(np.ones(2, np.uint8), value)


def test_a_total_is_not_broadcast_into_out():
    with pytest.raises(ValueError, match="cannot be stored"):
        sk.jit(lambda m: m.sum(axis=0, out=m))(M.copy())
