"""Compares a compiled function with the same function in plain Python."""

import copy
import dataclasses
import re
import warnings

import numpy as np
import pytest

import sarek as sk


def assert_same(actual, expected, exact_types=True):
    if dataclasses.is_dataclass(expected):
        assert type(actual) is type(expected)
        actual, expected = tuple(vars(actual).values()), tuple(vars(expected).values())
    if isinstance(expected, tuple | list):
        assert len(actual) == len(expected)
        for place, pair in enumerate(zip(actual, expected, strict=True)):
            try:
                assert_same(*pair, exact_types)
            except AssertionError as error:
                raise AssertionError(f"item {place}: {error}") from None
    elif expected is None or isinstance(expected, str):
        assert actual == expected
    else:
        is_typed = exact_types and isinstance(expected, np.ndarray | np.generic)
        actual, expected = np.asarray(actual), np.asarray(expected)
        assert actual.shape == expected.shape
        assert not is_typed or actual.dtype == expected.dtype
        if actual.dtype.kind == "f":
            tolerance = 64 * np.finfo(actual.dtype).eps
            np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(actual, expected)


def _copy(value):
    """A copy with the same strides."""
    if not isinstance(value, np.ndarray) or value.base is None or value.flags.c_contiguous:
        return copy.deepcopy(value)
    offset = value.ctypes.data - value.base.ctypes.data
    return np.ndarray(value.shape, value.dtype, value.base.copy(), offset, value.strides)


def agrees(*calls, exact_types=True, **options):
    """Makes a test of a function: on each tuple of arguments, both give and write the same."""

    def decorate(function):
        def test():
            compiled, returned = sk.jit(function, **options), False
            for call in calls:
                call = call if isinstance(call, tuple) else (call,)
                mine, theirs = [_copy(x) for x in call], [_copy(x) for x in call]
                try:
                    with warnings.catch_warnings(action="ignore"):
                        expected = function(*theirs)
                except Exception as error:
                    with pytest.raises(type(error), match=re.escape(function.__code__.co_filename)):
                        compiled(*mine)
                else:
                    assert_same(compiled(*mine), expected, exact_types)
                    assert_same(mine, theirs)
                    returned = True
            assert returned

        return test

    return decorate


def ramp(*shape, dtype=np.float64):
    """Small numbers of both signs, in no order."""
    count = int(np.prod(shape))
    values = (np.arange(count) * 7 + 3) % 11 - (0 if np.dtype(dtype).kind == "u" else 4)
    return values.reshape(shape).astype(dtype)
