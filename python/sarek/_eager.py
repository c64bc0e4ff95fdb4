"""Calls of `sk.map`, of what `sk.grad` returns and the like, from outside a compiled function."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from . import _native
from ._function import static_parameters
from ._specialisation import Specialisations, remember
from ._translation import Options

_STATIC_NAMES = frozenset({"exclusive", "descending", "argnums", "axis", "dtype"})
_tables: dict[Callable[..., Any], Specialisations] = {}


def call(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    table = _tables.get(function)
    if table is None:
        table = Specialisations(function, Options(), _static_of(function))
        remember(_tables, function, table)
    return _native.call(table, args, kwargs, ())


def _static_of(function: Callable[..., Any]) -> frozenset[int | str]:
    if not inspect.isfunction(function):
        return _STATIC_NAMES
    return static_parameters(function, _STATIC_NAMES & set(inspect.signature(function).parameters))
