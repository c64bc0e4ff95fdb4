"""Calls of `sk.map`, of what `sk.grad` returns and the like, from outside a compiled function."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from . import _native
from ._derivatives import Gradient
from ._function import static_parameters
from ._specialisation import Specialisations
from ._translation import Options

_STATIC_NAMES = frozenset({"exclusive", "descending", "axis", "dtype", "keepdims"})


def call(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if not isinstance(function, Gradient):
        return _native.call(_table_of(function), args, kwargs, ())
    inner = function.function
    while isinstance(inner, Gradient):
        inner = inner.function
    table = _table_of_gradients(getattr(inner, "_static", frozenset()))
    return _native.call(table, (function, *args), kwargs, ())


@functools.lru_cache(maxsize=256)
def _table_of(function: Callable[..., Any]) -> Specialisations:
    static: frozenset[int | str] = _STATIC_NAMES
    if inspect.isfunction(function):
        static = static_parameters(
            function, _STATIC_NAMES & {*inspect.signature(function).parameters}
        )
    return Specialisations(function, Options(), static)


@functools.cache
def _table_of_gradients(static: frozenset[int | str]) -> Specialisations:
    """A gradient is an argument, so that one of a new lambda finds the program of the last."""
    shifted = frozenset(at + 1 if isinstance(at, int) else at for at in static)
    return Specialisations(_apply, Options(), shifted)


def _apply(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **kwargs)
