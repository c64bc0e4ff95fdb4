"""Functions and arguments on either side of the limits of docs/limits.md."""

import runpy
import sys

import numpy as np
import pytest

import sarek as sk
from sarek._frontend import limits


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


def test_growth_by_inlining_is_refused(define, monkeypatch):
    monkeypatch.setattr(limits, "_MOST_STEPS", 2000)
    with pytest.raises(sk.CompileError, match=r"generated.py:\d+:\d+: .* more than 2000 expr"):
        sk.jit(define(chain_of_calls(60, "g{0}(g{0}(x))")))(1)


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
