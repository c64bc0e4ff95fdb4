"""Python's statements and expressions mean what they do in plain Python."""

import enum
import functools
import math
import operator
from typing import NamedTuple

import numpy as np
import pytest
from plain import agrees, ramp

import sarek as sk

VECTORS = ramp(9), ramp(1), ramp(0)


@agrees(-3, 0, 4, 50)
def test_branches(n):
    if n < 0:
        sign, unused = -1, (1, 2)
    elif n == 0:
        sign, unused = 0, 2.5  # noqa: F841
    else:
        sign = 1
    size = "small" if abs(n) < 10 else "large"
    return sign, size, 0 < n < 10, not n, n and 7, n or 7, (n > 0) + (n > 1)


@agrees(*VECTORS, ramp(9, dtype=np.int8))
def test_a_weak_total_adopts_a_type(x):
    total, count = 0, 0
    for value in x:
        total += value
        count += 1
    return total, count


@agrees((ramp(20), 6.0), (ramp(20), 99.0), (ramp(0), 1.0))
def test_break_continue_and_else(x, wanted):
    skipped = 0
    for i in range(len(x)):
        if x[i] < 0:
            skipped += 1
            continue
        if x[i] == wanted:
            found = i
            break
    else:
        found = -1
    return found, skipped


@agrees((ramp(4, 5), 5.0), (ramp(4, 5), 0.5), (ramp(0, 5), 5.0))
def test_return_from_nested_loops(m, wanted):
    for i, row in enumerate(m):
        j = 0
        while j < len(row):
            if row[j] == wanted:
                return i, j
            j += 1
    return None


@agrees(1, 6, 27)
def test_endless_loop(n):
    steps = 0
    while True:
        is_odd = n % 2 == 1
        if n == 1:
            break
        n = 3 * n + 1 if is_odd else n // 2
        steps += 1
    while True:
        if steps < 5:
            return steps, is_odd
        steps -= 5


@agrees((0, 10, 3), (10, 0, -3), (5, 5, 1), (3, -7, 2), (0, 1, 0))
def test_ranges(start, stop, step):
    total, last = 0, None
    for i in range(start, stop, step):
        total, last = total * 3 + i, i
    for i in reversed(range(start, stop)):
        total = total * 2 + i
    return total, last, len(range(start, stop, step)), 4 in range(start, stop, step)


@agrees((ramp(4), 1), (ramp(4), 4), (ramp(4), 3))
def test_and_does_not_read_past_the_end(x, i):
    return i < len(x) and x[i] > 0, i >= len(x) or x[i] > 0


@agrees(*VECTORS)
def test_optional(x):
    best = previous = None
    rises = 0
    for i, value in enumerate(x):
        if best is None or value > best:
            best = value
        if i > 0 and value > previous:
            rises += 1
        previous = value
    return best, rises, 0.0 if best is None else best + 1


@agrees(0, 1, 3)
def test_the_loop_variable_outlives_the_loop(n):
    i = -1
    for i in range(n):  # noqa: B007
        pass
    while (half := n // 2) > 0:
        n = half
    return i, half


def clamp(value, low=0, *, high=3):
    if value < low:
        return low
    if value > high:
        return high
    return value


def power(x, n):
    return 1 if n == 0 else x * power(x, n - 1)


def adder(k):
    return lambda x: x + k


@agrees(-2, 2, 9)
def test_helpers_and_closures(n):
    def scaled(*values, by=2):
        return tuple(value * by + offset for value in values)

    offset = 1
    first = scaled(n, 1)
    offset = n
    pick = clamp if n > 0 else abs
    double = functools.partial(operator.mul, 2)
    return (
        clamp(n),
        clamp(n, 1, high=5),
        power(n, 3),
        adder(n)(4),
        first,
        scaled(3),
        pick(n),
        double(n),
    )


@agrees((ramp(5), ramp(7), 1), (ramp(3), ramp(2), -1), (ramp(3), ramp(3), 3))
def test_tuples_and_iterators(x, y, k):
    a, (b, *rest), c = 1, (2, 3, 4), 5
    a, c = c, a
    total = 0.0
    for i, (p, q) in enumerate(zip(x, y, strict=False), 1):
        total += i * p * q
    squares = []
    for i in range(3):
        squares.append(i * i + k)
    for weight in (1, 2.5, k):
        if weight == k:
            break
        total += weight
    return a, b, rest, c, total, squares, (a, k) < (5, 1), k in (1, 2), (10, 20, 30)[k]


@agrees(ramp(9), ramp(0))
def test_built_in_loops(x):
    positive = sum(v for v in x if v > 0)
    nearest = min(range(len(x)), key=lambda i: abs(x[i] - 2.2), default=-1)
    tests = any(v > 5 for v in x), all(v > -9 for v in x), any(x), all(x)
    return positive, nearest, tests, sum(x), math.prod([v + 0.5 for v in x]), max(x), min(x)


@agrees(0, 1, 2, 7, -5)
def test_match_on_numbers(n):
    match n, n % 2:
        case 0, _:
            return 10
        case (1 | 2) as small, _:
            return small
        case other, 1 if other > 0:
            return 30
    return 40


@agrees(1, 0, -1, 200)
def test_assert_and_raise(n):
    assert n != 0
    assert n < 100, f"{n} is too large"
    if n < 0:
        raise ValueError(f"{n} is negative")
    return n


@agrees((7, 2), (-7, 2), (7, -2), (-7, -2), (7, 0))
def test_python_integers(a, b):
    bits = a & b, a | b, a ^ b, ~a, a << 3, a >> 1, a >> 70
    return a // b, a % b, divmod(a, 4), a / b, a**2, a**-1, -a, bits, min(a, b), max(a, b, 0)


@agrees((7.5, 2.0), (-7.5, 2.0), (0.5, -0.1), (2.5, 3.0))
def test_python_floats(a, b):
    whole = int(a), round(a), math.floor(a), math.ceil(a), math.trunc(a), bool(a)
    return a // b, a % b, abs(a) ** b, whole, float(int(b)), max(a, b), math.modf(a)


@agrees((0.3, 12), (0.9, 35))
def test_math(x, n):
    circular = math.sin(x), math.acos(x), math.atan2(x, n), math.tanh(x), math.degrees(x)
    growing = math.exp(x), math.log(n, 2), math.sqrt(n), math.pow(x, 3), math.hypot(x, n, 1)
    tests = math.isnan(x), math.isfinite(x), math.isclose(x, 0.3), x < math.inf
    whole = math.gcd(n, 21), math.lcm(n, 8), math.isqrt(n), math.comb(n, 5), math.factorial(n // 3)
    return circular, growing, math.erf(x) * math.pi, tests, whole


@agrees(*((x, 3) for x in (0.3, 5.0, -2.5, 7.5, 40.25, -14.7, 1e-310 * 2**40)))
def test_more_math(x, n):
    parts = math.frexp(x), math.ldexp(x, n), math.remainder(x, n), math.fsum((1e16, x, -1e16))
    steps = (math.nextafter(x, 1) - x) / math.ulp(x)
    return parts, steps, math.gamma(x), math.lgamma(x)


@agrees(ramp(3), ramp(0), -ramp(3))
def test_results_of_three_kinds(x):
    if len(x) == 0:
        return 0
    if x[0] > 0:
        return None
    return x[0] * 1.0


@agrees(ramp(3), ramp(0))
def test_a_loop_that_always_returns(x):
    y = x
    for _ in x:
        y = y + 1
        return y
    return y * 2


@agrees(2)
def test_lists_and_comprehensions_are_pythons(k):
    items, total = [1, 2], 0
    same = items
    same *= 2
    for item in items:
        total += item * k
        items[-1] = 7
        if len(items) < 5:
            items.append(3)
    late = [lambda: i for i in (1, 2)]  # noqa: B023
    return total, len(items), late[0](), 2**-k


@agrees(*((ramp(4, 3), ramp(3), k) for k in (0, 1, 2)))
def test_writes_through_one_of_several_views(m, x, k):
    view = m[1] if k == 0 else m[::-2, 0] if k == 1 else np.ones(2)
    for _ in range(2):
        view[0] += 1
        m[1] *= 2
        view, x = x, view
    return view, x


@agrees((np.zeros(3, np.uint8), 7), (np.zeros(4, np.uint8), 7), (np.zeros(3, np.uint8), 300))
def test_an_integer_is_never_cut_to_fit(x, k):
    for i in range(len(x)):
        x[i] = i * 100
    return x[0] + (x[1] if k < 0 else k)


@agrees(3)
def test_sareks_own_arrays(n):
    return sk.zeros(n, sk.dtype(np.int8)), sk.array([n, 2]), len(sk.empty((n, 2)))


@agrees((ramp(4, 5), 3), (ramp(5, 4).T, 3), (ramp(4, 9)[::-1, ::2], 2))
def test_double_buffering(grid, steps):
    old, new = grid, grid.copy()
    for _ in range(steps):
        new[1:-1] = old[:-2] + old[2:]
        old, new = new, old
    both = old, new
    for step in range(steps):
        both[1 - step % 2][1:] = both[step % 2][:-1] * 2
    return old


@agrees(5, -5)
def test_constants_beyond_64_bits(k):
    state = (k * 6364136223846793005 + 1) % 2**64
    return state % 256, k % 2**63, k // 2**63, min(k, 2**64), min(10**30, k)


@agrees(ramp(4, 3), ramp(2, 1))
def test_nested_comprehensions(m):
    total = sum(m[i, j] for i in range(len(m)) for j in range(i) if j < m.shape[1])
    doubled = np.array([[2 * value for value in row] for row in m])
    return (
        total,
        any(v > 5 for row in m for v in row),
        doubled,
        np.array([r for r in m if r[0] < 0]),
    )


@agrees(ramp(3) + 9, ramp(3), ramp(3) + 99)
def test_any_message_and_an_error_that_is_not_reached(x):
    assert (x > 0).all(), x
    if x[0] > 50:
        raise ValueError("too large: " + str(x[0]))
    return (1, 2)[len((x, x))] if x[0] > 20 else 3


@agrees(3)
def test_an_endless_loop_has_no_else(n):
    if n > 0:
        last = n
    while True:
        n -= 1
        if n < 0:
            break
    else:
        return last
    return n


@agrees(ramp(5))
def test_a_list_is_made_whole_and_a_generator_when_it_is_used(x):
    def bump(i):
        x[i] += 1
        return x[i] > 0

    found = any([bump(i) for i in range(len(x))]), all([bump(i) for i in range(len(x))])
    scale = 1
    scaled = (scale * x[i] for i in (0, 1))
    scale, x[0] = 2, 7
    return found, sum(scaled), bool(iter(())), any(bump(i) for i in range(len(x)))


@agrees(2.675, 0.125, -0.005, 1.115, 8.345, 250.0, 250.00000000000003, 1e300, math.inf)
def test_rounding_to_digits(x):
    return round(x, 2), round(x, 0), round(x, -2)


@agrees((3, 50, 7), (-5, 0, 1), (2**62 + 1, 2**40 + 3, 2**63 - 25), (2, 2, 0))
def test_power_with_a_modulus(base, exponent, modulus):
    return pow(base, exponent, modulus)


@agrees((ramp(3, 3), [np.array([0, 1]), np.array([2, 2])], 2), (ramp(3, 3), [np.arange(1)], 0))
def test_a_list_stays_a_list(m, given, n):
    rows = [0, 0]
    for i in range(n):
        rows = [rows[1], i + 1]
    chosen = [0, 1] if n else [2, 1]
    return m[rows], m[chosen], m[given], rows == [1, 2], chosen == (0, 1), isinstance(given, list)


@agrees(ramp(6))
def test_a_filtered_item_is_made_once(x):
    calls = np.zeros(1)

    def noted(value):
        calls[0] += 1
        return value

    kept = sum(y for y in (noted(value) for value in x) if y > 0)
    return kept + sum(filter(None, map(noted, x))), calls


class Mode(enum.IntEnum):
    OFF = 0
    ON = 1


class Switch(NamedTuple):
    is_on: bool


@agrees((Mode.ON, Switch(True), 1), (Mode.OFF, Switch(False), 0))
def test_members_and_flags_keep_their_identity(mode, switch, n):
    chosen = Mode.ON if n else Mode.OFF
    return mode is Mode.ON, isinstance(mode, Mode), chosen is Mode.ON, switch.is_on is True


def test_a_float_beyond_64_bits_is_no_integer():
    whole = sk.jit(lambda x: int(x))
    assert whole(-9e18) == -9 * 10**18
    assert whole(-(2.0**63)) == -(2**63)
    for beyond in 1e19, np.float16(-np.inf):
        with pytest.raises(ValueError, match="beyond 64 bits"):
            whole(beyond)
