"""How a compiled function travels to another process.

One that can be imported goes by its name. Any other goes with its code, the values that it uses,
and the sources and classes that the other process may not have. Compiled programs do not travel.
"""

from __future__ import annotations

import contextlib
import dis
import functools
import importlib
import marshal
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType, UnionType
from typing import Any, Union, get_origin

from . import _sources
from ._derivatives import Gradient, custom_vjp
from ._luggage import can_be_imported, luggage_of


def reduce_compiled(compiled: Any) -> str | tuple[Any, ...]:
    if can_be_imported(compiled):
        return str(compiled.__qualname__)
    function = _Packer().pack(compiled.__wrapped__)
    state = function, compiled.__sarek_options__, compiled._static
    # The state comes second, since the function may use itself.
    return _new, (type(compiled), luggage_of(function)), state, None, None, _restore_compiled


def pack(value: object) -> object:
    """Something that is unpickled as `value`, with the source of the functions in it."""
    return _Packer().pack(value)


def _new(cls: type, luggage: object = None) -> object:
    return object.__new__(cls)


def _restore_compiled(compiled: Any, state: tuple[Any, ...]) -> None:
    function, compiled.__sarek_options__, static = state
    functools.update_wrapper(compiled, function, updated=())
    compiled._start(static)


class _Recipe:
    """Is unpickled as what its `steps` make."""

    def __init__(self, *steps: Any) -> None:
        self.steps = steps

    def __reduce__(self) -> tuple[Any, ...]:
        return self.steps


class _Packer:
    """Puts recipes in place of the values that `pickle` would refuse."""

    def __init__(self) -> None:
        self.packed: dict[object, _Recipe] = {}

    def pack(self, value: Any) -> object:
        if isinstance(value, ModuleType):
            return _Recipe(importlib.import_module, (value.__name__,))
        if isinstance(value, FunctionType) and not can_be_imported(value):
            return self.packed.get(value) or self._pack_function(value)
        if isinstance(value, functools.partial):
            return _Recipe(_make_partial, self.pack((value.func, value.args, value.keywords)))
        if isinstance(value, Gradient):
            return _Recipe(Gradient, (self.pack(value.function), value.argnums, value.with_value))
        if isinstance(value, custom_vjp):
            return self.packed.get(value) or self._pack_custom(value)
        if type(value) in (tuple, list):
            return type(value)(map(self.pack, value))
        if type(value) is dict:
            return {key: self.pack(item) for key, item in value.items()}
        return value

    def _pack_custom(self, custom: custom_vjp) -> _Recipe:
        recipe = self.packed[custom] = _Recipe()
        recipe.steps = _new, (custom_vjp,), self.pack(vars(custom))
        return recipe

    def _pack_function(self, function: FunctionType) -> _Recipe:
        recipe = self.packed[function] = _Recipe()
        code, scope = function.__code__, function.__globals__
        used = {name: scope[name] for name in _global_names(code) if name in scope}
        cells = {}
        for position, cell in enumerate(function.__closure__ or ()):
            with contextlib.suppress(ValueError):
                cells[position] = cell.cell_contents
        source = _sources.send(code)
        making = marshal.dumps(code), sys.version_info[:2], function.__module__, source
        defaults = function.__defaults__, function.__kwdefaults__
        state = self.pack((used, cells, defaults, _union_returned(function)))
        recipe.steps = _make_function, making, state, None, None, _fill_function
        return recipe


def _global_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _global_names(step.argval)


def _union_returned(function: FunctionType) -> dict[str, Any]:
    """The one annotation that changes what a function means."""
    returned = function.__annotations__.get("return")
    return {"return": returned} if get_origin(returned) in (Union, UnionType) else {}


def _make_partial(function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> object:
    return functools.partial(function, *args, **keywords)


def _make_function(
    marshalled: bytes, version: tuple[int, int], module: str, source: tuple[str, str]
) -> FunctionType:
    if version != sys.version_info[:2]:
        raise ValueError(f"this function was pickled by Python {version[0]}.{version[1]}")
    code = _sources.receive(marshal.loads(marshalled), *source)
    cells = tuple(CellType() for _ in code.co_freevars)
    return FunctionType(code, {"__name__": module}, closure=cells)


def _fill_function(function: FunctionType, state: tuple[Any, ...]) -> None:
    used, cells, defaults, function.__annotations__ = state
    function.__defaults__, function.__kwdefaults__ = defaults
    function.__globals__.update(used)
    for position, cell in enumerate(function.__closure__ or ()):
        if position in cells:
            cell.cell_contents = cells[position]
