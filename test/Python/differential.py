"""Draws arguments for a function, and compares its compiled calls with its plain ones.

Compiling costs far more than calling. So a seed fixes what a program depends on, which is its
arguments' types and kinds of layout, and Hypothesis draws the sizes, strides and values.
"""

import dataclasses
import functools
import itertools
import linecache
import math
import os
import re
import warnings

import hypothesis
import numpy as np
import pytest
from conftest import DEVICES
from hypothesis import strategies as st

import sarek as sk

DTYPES = [np.dtype(code) for code in "?bhilBHILefd"]
LAYOUTS = ["dense"] * 3 + ["strided", "strided", "broadcast", "shared"]

_SEEDS = range(*map(int, os.environ.get("SAREK_TEST_SEEDS", "0:1").split(":")))
_SHARE_OF_A_GPU = 16


def seeded(cases):
    """Parametrises a test by device, case and seed. A GPU takes only some of the cases."""
    named = os.environ.get("SAREK_TEST_DEVICES")
    return pytest.mark.parametrize(
        ("where", "case", "seed"),
        [
            pytest.param(device, case, seed, id=f"{device}-{case}-{seed}")
            for device in (["interp"] if named == "interp" else DEVICES)
            for seed in _SEEDS
            for place, case in enumerate(cases)
            if device in ("cpu", "interp") or (place + seed) % _SHARE_OF_A_GPU == 0
        ],
    )


_file_numbers = itertools.count()


def define(source, scope):
    """Runs source as a notebook does a cell, and gives the function `f` that it defines."""
    name = f"<generated {next(_file_numbers)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    scope = {"__name__": __name__, **scope}
    exec(compile(source, name, "exec"), scope)
    return scope["f"]


def for_examples(seed, strategy, check):
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=10,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def run(call):
        check(call)

    run()


# Arguments


@functools.cache
def _numbers(dtype, spread):
    """`small` numbers add up exactly, in any order. `tame` ones may be infinite or NaN too."""
    if dtype.kind == "b":
        return np.array([False, True])
    least = 0 if dtype.kind == "u" or spread == "natural" else -6
    numbers = sorted(range(least, 8), key=abs)
    if dtype.kind == "f":
        numbers += [number / 4 for number in numbers if number % 4]
        info = np.finfo(dtype)
        if spread in ("tame", "wide"):
            numbers += [np.inf, -np.inf, np.nan]
        if spread == "wide":
            numbers += [-0.0, 0.1, -1 / 3, 1000.7, info.max, info.min, info.eps, 1 + info.eps]
    elif spread in ("tame", "wide"):
        info = np.iinfo(dtype)
        numbers += [info.max, info.min, info.max - 1, info.min + 1, info.max // 2 + 1, info.bits]
    return np.array(numbers, dtype)


@dataclasses.dataclass(frozen=True)
class Parameter:
    type: object
    """A dtype, or `int`, `float` or `bool`."""
    axes: str = ""
    """For each length a digit, or a letter that arguments share. A capital may be 1 instead."""
    layout: str = "dense"
    spread: str = "small"


@dataclasses.dataclass(frozen=True)
class _View:
    memory: int
    offset: int
    shape: tuple[int, ...]
    steps: tuple[int, ...]

    def of(self, memories):
        memory = memories[self.memory]
        strides = [step * memory.itemsize for step in self.steps]
        view = np.ndarray(self.shape, memory.dtype, memory, self.offset * memory.itemsize, strides)
        view.flags.writeable = 0 not in self.steps
        return view


@dataclasses.dataclass
class Call:
    memories: list[np.ndarray]
    arguments: list[object]

    def fresh(self):
        """Copies of the memories, and the arguments in them."""
        memories = [memory.copy() for memory in self.memories]
        return memories, [x.of(memories) if isinstance(x, _View) else x for x in self.arguments]


_LENGTHS = st.sampled_from([3, 0, 1, 2, 4, 5, 7, 9])
_LONG_LENGTHS = st.one_of(_LENGTHS, _LENGTHS, st.sampled_from([17, 33, 70]))
_STEPS = st.sampled_from([2, -1, 1, -3])
_WEAK = {
    bool: st.booleans(),
    int: st.integers(-9, 9),
    float: st.sampled_from([0.5, 0.0, -1.25, 3.0, -2.0, 7.75]),
}


def _draw_steps(draw, shape, layout):
    steps, stride = [0] * len(shape), 1
    axes = range(len(shape))
    for axis in reversed(axes if layout == "dense" else draw(st.permutations(axes))):
        steps[axis] = stride * (1 if layout == "dense" else draw(_STEPS))
        stride = abs(steps[axis]) * max(shape[axis], 1)
    if layout == "broadcast":
        steps[draw(st.sampled_from(axes))] = 0
    return tuple(steps)


@st.composite
def calls(draw, parameters):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    is_flat = all(len(parameter.axes) < 2 for parameter in parameters)
    lengths = _LONG_LENGTHS if is_flat else _LENGTHS
    length_of = functools.cache(lambda letter: int(letter) if letter.isdigit() else draw(lengths))
    call = Call([], [])
    for parameter in parameters:
        if isinstance(parameter.type, type):
            call.arguments.append(draw(_WEAK[parameter.type]))
            continue
        numbers = _numbers(parameter.type, parameter.spread)
        if not parameter.axes:
            call.arguments.append(random.choice(numbers))
            continue
        shape = tuple(
            1 if letter.isupper() and draw(st.booleans()) else length_of(letter.lower())
            for letter in parameter.axes
        )
        steps = _draw_steps(draw, shape, parameter.layout)
        reaches = [step * max(length - 1, 0) for step, length in zip(steps, shape, strict=True)]
        offset = int(random.integers(3)) - sum(reach for reach in reaches if reach < 0)
        memory = random.choice(numbers, offset + sum(reach for reach in reaches if reach > 0) + 2)
        place = len(call.memories)
        if parameter.layout == "shared":
            place = next((n for n, m in enumerate(call.memories) if m.dtype == memory.dtype), place)
        call.memories[place : place + 1] = [max([*call.memories[place:][:1], memory], key=len)]
        call.arguments.append(_View(place, offset, shape, steps))
    return call


# Comparison


def assert_same(actual, expected, ulps):
    """A Python number may have adopted a type, so only its value counts."""
    if dataclasses.is_dataclass(expected):
        assert type(actual).__name__ == type(expected).__name__
        actual, expected = tuple(vars(actual).values()), tuple(vars(expected).values())
    if isinstance(expected, tuple | list):
        assert len(actual) == len(expected)
        for place, pair in enumerate(zip(actual, expected, strict=True)):
            try:
                assert_same(*pair, ulps)
            except AssertionError as error:
                raise AssertionError(f"item {place}: {error}") from None
    elif expected is None:
        assert actual is None
    elif isinstance(expected, np.ndarray | np.generic):
        actual = np.asarray(actual)
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), (
            f"{actual.dtype}{actual.shape} != {expected.dtype}{expected.shape}"
        )
        _assert_close(actual, expected, ulps)
    else:
        actual = np.asarray(actual)
        if isinstance(expected, int) and actual.dtype == np.int64:
            expected = (expected + 2**63) % 2**64 - 2**63
        is_real = actual.dtype.kind == "f"
        _assert_close(actual, actual.dtype.type(expected) if is_real else expected, ulps)


def _assert_close(actual, expected, ulps):
    same = actual == expected
    if actual.dtype.kind == "f":
        gap = ulps * np.finfo(actual.dtype).eps
        same = same | np.isclose(actual, expected, rtol=gap, atol=gap, equal_nan=True)
    assert np.all(same), f"{actual!r} != {expected!r}"


_INTEGER_DIVISION = "divide by zero encountered in (scalar )?(floor_divide|remainder|fmod|divmod)"
_WRAPS_AT_64_BITS = "out of bounds for uint64"
_FLOAT_ERROR = "math (domain|range) error|float (floor )?(division|modulo)|0.0 cannot be raised"


def _plain_outcome(function, arguments):
    """The result or the exception, with the differences that the manual states."""
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            result = function(*arguments)
        except Exception as error:
            return math.nan if re.match(_FLOAT_ERROR, str(error)) else error, True
    divides_by_zero = any(re.match(_INTEGER_DIVISION, str(each.message)) for each in warned)
    if divides_by_zero and np.asarray(result).dtype.kind != "f":
        return ZeroDivisionError(), True
    return result, False


_CLASSES = IndexError, ZeroDivisionError, AssertionError, OverflowError, TypeError, ValueError


def compare(plain, compiled, call, ulps=0):
    """Both give the same, write the same and leave the rest alone, or raise the same."""
    (my_memories, mine), (their_memories, theirs) = call.fresh(), call.fresh()
    hypothesis.note(f"arguments: {mine!r}")
    expected, has_failed = _plain_outcome(plain, theirs)
    if re.search(_WRAPS_AT_64_BITS, str(expected) if isinstance(expected, OverflowError) else ""):
        return
    if isinstance(expected, Exception):
        kind = next((cls for cls in _CLASSES if isinstance(expected, cls)), type(expected))
        if any(isinstance(x, np.ndarray) and not x.flags.writeable for x in mine):
            # A write may be refused before or after some other fault in it is found.
            kind = (kind, ValueError, *[TypeError, IndexError] * ("read-only" in str(expected)))
        with pytest.raises(kind, match=re.escape(compiled.__wrapped__.__code__.co_filename)):
            compiled(*mine)
        return
    actual = compiled(*mine)
    with np.errstate(all="ignore"):
        if has_failed:
            assert actual == 0 or not math.isfinite(actual)
        else:
            assert_same(actual, expected, ulps)
            assert_same(my_memories, their_memories, ulps)


def check(plain, function, parameters, where, seed, ulps=0):
    if where == "interp":
        # The interpreter keeps each argument in a memory of its own.
        parameters = [
            dataclasses.replace(p, layout="strided") if p.layout == "shared" else p
            for p in parameters
        ]
    compiled = sk.jit(function, contract=False)
    with sk.device(where):
        for_examples(seed, calls(parameters), lambda call: compare(plain, compiled, call, ulps))
