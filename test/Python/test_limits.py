"""Functions and arguments on either side of the limits of docs/limits.md."""

import runpy
import sys

import numpy as np
import pytest

import sarek as sk
from sarek._frontend import limits, repeats


@pytest.fixture
def define(tmp_path):
    """The function `f` of some lines of source."""

    def load(lines):
        file = tmp_path / "generated.py"
        file.write_text("\n".join(lines) + "\n")
        return runpy.run_path(file)["f"]

    return load


def long_sum(depth):
    return ["def f(x):", "    return " + " + ".join(["x"] * depth)]


def early_returns(depth):
    return [
        "def f(x):",
        *(f"    if x == {n}: return {n * n}" for n in range(depth)),
        "    return 0",
    ]


def chain_of_calls(depth, body="g{0}(x) + 1"):
    callers = (f"def g{n + 1}(x): return {body.format(n)}" for n in range(depth))
    return ["def g0(x): return x", *callers, f"f = g{depth}"]


@pytest.mark.parametrize(
    ("source", "depth", "result"),
    [(long_sum, 990, 990 * 255), (early_returns, 300, 255 * 255), (chain_of_calls, 300, 555)],
)
def test_deep_nesting_works(define, source, depth, result):
    usual = sys.getrecursionlimit()
    assert sk.jit(define(source(depth)))(255) == result
    assert sys.getrecursionlimit() == usual


@pytest.mark.parametrize("source", [long_sum, chain_of_calls])
def test_deeper_nesting_is_refused(define, source):
    with pytest.raises(sk.CompileError, match=r"generated.py:\d+:\d+: .* the limit is 1000"):
        sk.jit(define(source(1100)))(1)


@pytest.fixture
def entered(monkeypatch):
    """How many expressions and statements have been translated, rather than only counted."""
    counts = []
    count_steps = limits.count_steps

    def counting(now, count):
        counts.append(count)
        count_steps(now, count)

    monkeypatch.setattr(limits, "count_steps", counting)
    return lambda: len(counts)


DOUBLING = {
    "numbers": (chain_of_calls(60, "g{0}(g{0}(x))"), 1),
    "arrays": (chain_of_calls(60, "g{0}(g{0}(x) + 1)"), np.ones(3, np.float32)),
    "recursion": (
        ["def g(x, n): return g(x, n - 1) + g(x, n - 1) if n else x", "def f(x): return g(x, 22)"],
        1.0,
    ),
}


@pytest.mark.parametrize(("source", "argument"), DOUBLING.values(), ids=DOUBLING)
def test_growth_by_inlining_is_refused_early(define, entered, source, argument):
    with pytest.raises(sk.CompileError, match=r"generated.py:\d+:\d+: .* more than 200000 expr"):
        sk.jit(define(source))(argument)
    assert entered() < 20_000


def test_repeated_calls_at_the_limit(define, entered, monkeypatch):
    source = chain_of_calls(10, "g{0}(g{0}(x) + 1)")
    with monkeypatch.context() as patch:
        patch.setattr(repeats, "_LONG_TRANSLATION", limits._MOST_STEPS)
        assert sk.jit(define(source))(5) == 5 + 1023
    monkeypatch.setattr(limits, "_MOST_STEPS", entered())
    assert sk.jit(define(source))(5) == 5 + 1023
    monkeypatch.setattr(limits, "_MOST_STEPS", limits._MOST_STEPS - 1)
    with pytest.raises(sk.CompileError, match="expressions and statements"):
        sk.jit(define(source))(5)


def test_growth_by_unrolling_is_refused(define, monkeypatch):
    monkeypatch.setattr(limits, "_MOST_STEPS", 2000)
    source = ["T = (1,) * 50", "def f(x):", " for i in T:", "  for j in T: x += i * j", " return x"]
    with pytest.raises(sk.CompileError, match=r"generated.py:4:\d+: .* more than 2000 expr"):
        sk.jit(define(source))(1)


NESTED_LOOPS = {
    "a total": ("total = 0", "total += g{0}(x)", "total"),
    "an array": ("y = x", "y = g{0}(y)", "y"),
    "a written array": ("y = x.copy()", "y[i] = g{0}(y).sum()", "y"),
}


@pytest.mark.parametrize(("start", "body", "result"), NESTED_LOOPS.values(), ids=NESTED_LOOPS)
def test_nested_loops_are_not_translated_twice_a_level(define, entered, start, body, result):
    level = f"def g{{1}}(x):\n {start}\n for i in range(len(x)): {body}\n return {result}"
    first = "def g0(x): return x[0] + 1" if result == "total" else "def g0(x): return x + 1"
    function = define([first, *(level.format(n, n + 1) for n in range(16)), "f = g16"])
    x = np.full(1, 0.5, np.float32)
    assert np.array_equal(sk.jit(function)(x), function(x))
    assert entered() < 20_000


def test_an_inner_loop_takes_its_types_from_each_call():
    def doubled(value, count):
        for _ in range(count):
            value = value + value
        return value

    @sk.jit
    def both(wide, narrow, count):
        for _ in range(count):
            wide, narrow = doubled(wide, count), doubled(narrow, count)
        return wide, narrow

    wide, narrow = both(np.int32(9), np.int8(9), 2)
    assert (wide, narrow, narrow.dtype) == (144, -112, np.int8)


def nested(depth, container):
    value = 7
    for _ in range(depth):
        value = container([value])
    return value


@sk.jit
def identity(x):
    return x


def test_nested_arguments():
    assert identity(nested(256, tuple)) == nested(256, tuple)
    with pytest.raises(RecursionError, match="in the arguments of a compiled function"):
        identity(nested(100_000, tuple))


def test_the_highest_rank():
    x = np.ones((1,) * 63 + (2,), np.float32)
    assert np.array_equal(sk.jit(lambda x: x + x)(x), x + x)


def test_sizes_that_no_device_can_hold(device):
    square = sk.jit(lambda n: np.ones((n, n)))
    for size in (2**25, 2**32):
        with pytest.raises(MemoryError):
            square(size)
    assert square(2).shape == (2, 2)
