"""The table of functions that the front end implements itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from .context import NotConstant, fail
from .scalars import Scalar
from .values import describe

Implementation = Callable[..., Any]
_Function = TypeVar("_Function", bound=Implementation)

FUNCTIONS: dict[Any, Implementation] = {}
"""By the function, or for a method by its class and name."""
METHODS: dict[str, Implementation] = {}
"""Of arrays and NumPy's numbers."""


def implements(*functions: Any, method: str | None = None) -> Callable[[_Function], _Function]:
    def register(implementation: _Function) -> _Function:
        FUNCTIONS.update(dict.fromkeys(functions, implementation))
        if method:
            METHODS[method] = implementation
        return implementation

    return register


def constant(value: Any, what: str) -> Any:
    if isinstance(value, Scalar):
        hint = "name the argument that decides it in static="
        fail(f"{what} must be a constant, not a run-time {describe(value)}; {hint}", NotConstant)
    return value
