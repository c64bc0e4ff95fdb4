"""NumPy's functions that are a few lines of its others. They are compiled as a user's are."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from . import calls
from .library import FUNCTIONS


def _replaces(*originals: Any) -> Callable[[Any], None]:
    def register(function: Any) -> None:
        @functools.wraps(function)
        def inline(*arguments: Any, **keywords: Any) -> Any:
            return calls.call(function, arguments, keywords)

        FUNCTIONS.update(dict.fromkeys(originals, inline))

    return register


@_replaces(np.real)
def _real(val: Any) -> Any:
    return val


@_replaces(np.fix)
def _fix(x: Any) -> Any:
    return np.trunc(x)


@_replaces(np.isposinf)
def _isposinf(x: Any) -> Any:
    return np.isinf(x) & ~np.signbit(x)


@_replaces(np.isneginf)
def _isneginf(x: Any) -> Any:
    return np.isinf(x) & np.signbit(x)


@_replaces(np.sinc)
def _sinc(x: Any) -> Any:
    angle = np.multiply(x, np.pi)
    # At 0 the start of the series gives the derivatives too.
    square = angle * angle
    return np.where(angle == 0, 1 - square * (1 - square / 20) / 6, np.sin(angle) / angle)


@_replaces(np.allclose)
def _allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> bool:
    return bool(np.all(np.isclose(a, b, rtol, atol, equal_nan)))


@_replaces(np.array_equal)
def _array_equal(a1: Any, a2: Any) -> bool:
    return np.shape(a1) == np.shape(a2) and bool(np.all(np.equal(a1, a2)))


@_replaces(np.append)
def _append(arr: Any, values: Any, axis: Any = None) -> Any:
    return np.concatenate((arr, values), axis=axis)


@_replaces(np.column_stack)
def _column_stack(tup: Any) -> Any:
    return np.concatenate([x if np.ndim(x) > 1 else np.reshape(x, (-1, 1)) for x in tup], axis=1)


@_replaces(np.fill_diagonal)
def _fill_diagonal(a: Any, val: Any) -> None:
    places = np.arange(min(a.shape))
    a[(places,) * a.ndim] = val


@_replaces(np.cross)
def _cross(a: Any, b: Any) -> Any:
    a, b = np.asarray(a), np.asarray(b)
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError("a cross product needs vectors of length 3")
    places = (1, 2), (2, 0), (0, 1)
    return np.stack([a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in places], axis=-1)
