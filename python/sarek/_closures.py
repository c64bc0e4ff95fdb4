"""Functions as arguments.

A lambda is a new object each time that its line runs, with other arrays and numbers in it. So it is
known by its code, and what it captures is passed to the program like any other argument.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from ._derivatives import Gradient, grad, value_and_grad
from ._types import field_names

_templates: dict[tuple[int, int], FunctionType] = {}
_MOST_TEMPLATES = 1024
_needs_constants: set[CodeType] = set()


class Constant(NamedTuple):
    """A captured value that is part of the program."""

    value: object


def split(function: FunctionType) -> tuple[FunctionType, tuple[object, ...]] | None:
    """A function that stands for all those with this code, and the cells and then the defaults.

    None means that the function is to be known by its identity.
    """
    code = function.__code__
    is_made_anew = code.co_name == "<lambda>" or "<locals>" in code.co_qualname
    if not is_made_anew or function.__kwdefaults__ or vars(function):
        return None
    try:
        values = tuple(_captured(function))
        if _reaches(values, function, set()):
            return None
    except ValueError:  # A cell is still empty.
        return None
    takes_numbers = code not in _needs_constants
    parts = tuple(value if _varies(value, takes_numbers) else Constant(value) for value in values)
    return _template(function), parts


def as_closure(function: Gradient | MethodType) -> Callable[..., Any]:
    """A lambda that does the same."""
    if isinstance(function, MethodType):
        method, instance = function.__func__, function.__self__
        return lambda *args, **kwargs: method(instance, *args, **kwargs)
    derive = value_and_grad if function.with_value else grad
    inner, argnums = function.function, Constant(function.argnums)
    # By the time that it is translated, `argnums` is the value itself.
    return lambda *args, **kwargs: derive(inner, argnums)(*args, **kwargs)  # type: ignore[arg-type]


def fix_numbers(templates: list[FunctionType]) -> bool:
    """Makes constants of what these capture, as an axis has to be. False if nothing changes."""
    codes = {template.__code__ for template in templates} - _needs_constants
    _needs_constants.update(codes)
    return bool(codes)


def _captured(function: FunctionType) -> Iterator[object]:
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    yield from function.__defaults__ or ()


def _reaches(values: tuple[object, ...], target: FunctionType, seen: set[object]) -> bool:
    for value in values:
        while isinstance(value, Gradient | MethodType):
            value = value.function if isinstance(value, Gradient) else value.__func__
        if isinstance(value, FunctionType) and value not in seen:
            seen.add(value)
            if value is target or _reaches(tuple(_captured(value)), target, seen):
                return True
    return False


def _varies(value: object, takes_numbers: bool) -> bool:
    if isinstance(value, FunctionType | Gradient | MethodType | Constant):
        return True
    return is_data(value) if takes_numbers else hasattr(type(value), "__dlpack__")


def is_data(value: Any) -> bool:
    if (names := field_names(type(value))) is not None:
        value = tuple(getattr(value, name) for name in names)
    if isinstance(value, tuple):
        return all(part is None or isinstance(part, str) or is_data(part) for part in value)
    is_number = type(value) in (int, float) or isinstance(value, np.integer | np.floating)
    return is_number or hasattr(type(value), "__dlpack__")


def _template(function: FunctionType) -> FunctionType:
    code, scope = function.__code__, function.__globals__
    if template := _templates.get((id(code), id(scope))):
        return template
    if len(_templates) >= _MOST_TEMPLATES:
        _templates.clear()
    template = FunctionType(code, scope, closure=tuple(CellType() for _ in code.co_freevars))
    return _templates.setdefault((id(code), id(scope)), template)
