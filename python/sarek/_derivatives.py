"""Derivatives, as plain Python sees them. Inside a compiled function the front end takes over."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable
from typing import Any

from ._operations import Operation, run_compiled

Function = Callable[..., Any]


class Gradient(Operation):
    def __init__(self, function: Function, argnums: int | tuple[int, ...], with_value: bool):
        self.function, self.argnums, self.with_value = function, argnums, with_value


def _gradient(f: Function, argnums: Any, with_value: bool) -> Function:
    if not callable(f):
        raise TypeError(f"a gradient needs a function, not {f!r}")
    return Gradient(f, tuple(argnums) if isinstance(argnums, list) else argnums, with_value)


def grad(f: Function, argnums: int | tuple[int, ...] = 0) -> Function:
    """The gradient of a function that returns one float, by one of its arguments or by several."""
    return _gradient(f, argnums, with_value=False)


def value_and_grad(f: Function, argnums: int | tuple[int, ...] = 0) -> Function:
    """Like `grad`, but the function gives the value of `f` and then the gradient."""
    return _gradient(f, argnums, with_value=True)


def _call(f: Function, args: tuple[Any, ...]) -> Any:
    return f(*args)


def _pull_back(f: Function, args: tuple[Any, ...], cotangent: Any) -> Any:
    return vjp(f, *args)[1](cotangent)


def _kept(value: Any) -> Any:
    """With copies of its arrays, which may be written before a pullback reads them."""
    from ._closures import is_data

    if type(value) is list:
        return list(map(_kept, value))
    is_copied = is_data(value) and not isinstance(value, numbers.Number)
    return run_compiled(stop_gradient, value) if is_copied else value


def vjp(f: Function, *args: Any) -> tuple[Any, Callable[[Any], tuple[Any, ...]]]:
    """`f(*args)`, and a function from a cotangent of that to a tuple with one for each argument."""
    args = tuple(map(_kept, args))
    return run_compiled(_call, f, args), functools.partial(run_compiled, _pull_back, f, args)


def jvp(f: Function, args: tuple[Any, ...], tangents: tuple[Any, ...]) -> tuple[Any, Any]:
    """`f(*args)`, and its derivative along a tangent for each argument."""
    result: tuple[Any, Any] = run_compiled(jvp, f, tuple(args), tuple(tangents))
    return result


def stop_gradient(x: Any) -> Any:
    """`x`, with derivative zero."""
    return x


class custom_vjp:
    """Decorates a function whose reverse derivative is given by `defvjp`."""

    __name__: str
    __wrapped__: Function

    def __init__(self, function: Function) -> None:
        functools.update_wrapper(self, function, updated=())
        self.rule: tuple[Function, Function] | None = None

    def defvjp(self, fwd: Function, bwd: Function) -> None:
        """`fwd(*args)` gives the result and residuals.

        `bwd(residuals, cotangent)` gives a tuple with a cotangent, or None, for each argument.
        """
        self.rule = fwd, bwd

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)
