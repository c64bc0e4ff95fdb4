"""Python's own objects, as values: arguments, and whatever is found in globals and closures."""

from __future__ import annotations

import builtins
import enum
from collections.abc import Iterator, Mapping, MutableSet
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .._records import parts_of
from .._types import (
    INT,
    ArrayType,
    ClosureType,
    ListType,
    RecordType,
    StaticType,
    TupleType,
    Type,
    field_names,
)
from . import objects
from .arrays import Array, Axis, to_buffer
from .context import DenseCopy, context, fail, writer
from .elements import type_text
from .forms import build
from .ir import Value
from .liveness import Liveness
from .nests import tensor_of
from .scalars import STORED_SIZE, Scalar, bounded
from .source import syntax_of
from .storage import Buffer, Storage, Tensor, size_of
from .values import Closure, Frame, List, Record
from .writes import assign

_NEVER_REBOUND = {"numpy", "math", "sarek", "operator", "dataclasses", "functools", "builtins"}


def parameter(type: str) -> Value:
    value = writer().value(type, writer().prologue)
    context().parameters.append(value)
    return value


def arguments(*types: Type) -> tuple[Any, ...]:
    """Adds the leaves of these types to the entry's parameters, and gives their values.

    A static value may hold arrays. Those are captured, and so come after all the leaves.
    """
    leaves = iter([_leaf(leaf) for type in types for leaf in _leaves_of(type)])
    return tuple(_assembled(type, leaves) for type in types)


def _leaves_of(type: Type) -> list[Type]:
    if isinstance(type, TupleType | RecordType | ClosureType):
        return [leaf for part in parts_of(type) for leaf in _leaves_of(part)]
    return [] if isinstance(type, StaticType) else [type]


def _leaf(type: Type) -> Any:
    if not isinstance(type, ArrayType):
        return build(type, parameter)
    with writer().inside(writer().prologue):
        return _array_argument(type)


def _assembled(type: Type, leaves: Iterator[Any]) -> Any:
    match type:
        case StaticType(value):
            return lift(value)
        case ListType(items):
            return List((_assembled(item, leaves) for item in items), None)
        case TupleType(items):
            return tuple(_assembled(item, leaves) for item in items)
        case RecordType(cls, fields):
            return Record(cls, {name: _assembled(field, leaves) for name, field in fields})
        case ClosureType(function, parts):
            names = function.__code__.co_freevars
            values = tuple(_assembled(part, leaves) for part in parts)
            cells = dict(zip(names, values, strict=False))
            frame = Frame(function, None, writer().location, cells, Liveness([]))
            return Closure(syntax_of(function), function, frame, values[len(names) :], {})
    return next(leaves)


def _array_argument(type: ArrayType) -> Array:
    now = context()
    number, now.array_count = now.array_count, now.array_count + 1
    rank = type.rank if type.contiguous else 1
    text = type_text(ArrayType(type.element, rank))
    is_buffer = number in now.buffers or type.overlaps or now.are_all_buffers
    value = parameter(text.replace("tensor", "memref", 1) if is_buffer else text)
    shape = [size_of(value, dimension, STORED_SIZE) for dimension in range(rank)]

    storage: Storage = (Buffer if is_buffer else Tensor)(value, type.element, shape)
    storage.origins, storage.body = frozenset([number]), None
    if type.read_only:
        storage.read_only = "assignment destination is read-only"
    if type.overlaps:
        for other in now.overlapping:
            other.aliases.add(storage)
            storage.aliases.add(other)
        now.overlapping.append(storage)
    if type.contiguous:
        return Array.of(storage)

    offset, *numbers = (Scalar(parameter("index"), INT) for _ in range(1 + 2 * type.rank))
    sizes, strides = numbers[: type.rank], numbers[type.rank :]
    axes = (Axis(bounded(n, *STORED_SIZE), 0, step) for n, step in zip(sizes, strides, strict=True))
    view = Array(storage, (offset,), tuple(axes))
    can_be_copied = not (type.overlaps or now.bodies or now.in_kernel)
    if can_be_copied and type.rank > 1 and DenseCopy(number) in now.buffers:
        copy = Buffer(to_buffer(tensor_of(view)), type.element, view.shape)
        copy.origins, copy.read_only = storage.origins, storage.read_only
        now.copies_back[number] = lambda: assign(view, Array.of(copy))
        return Array.of(copy)
    return view


def lift(thing: Any) -> Any:
    """The value of a Python object. What may change in it later is guarded, or passed in."""
    kind = type(thing)
    if isinstance(thing, np.ndarray) or hasattr(kind, "__dlpack__"):
        return _captured(thing)
    if hasattr(kind, "__dask_graph__"):
        fail("a lazy Dask object cannot be used in a compiled function; compute() it first")
    if isinstance(thing, np.void) and thing.dtype.names:
        fail("an element of a structured array cannot be captured; pass it as an argument")
    if not isinstance(thing, enum.Enum) and (names := field_names(kind)) is not None:
        return Record(kind, {n: objects.as_field(kind, n, attribute_of(thing, n)) for n in names})
    if kind is tuple:
        return tuple(map(lift, thing))
    if kind is list:
        context().guard(thing, None, tuple(thing))
        return List(map(lift, thing), None)
    if kind is dict:
        context().guard(thing, None, (*thing, *thing.values()))
        return {key: lift(item) for key, item in thing.items()}
    may_change = isinstance(thing, Mapping | MutableSet) or hasattr(kind, "__setitem__")
    is_compiled = objects.special_method(thing, "__getitem__") if may_change else None
    if isinstance(thing, list | dict) or (may_change and not is_compiled):
        fail(f"this {kind.__name__} may change unseen; use a tuple, a list, a dict or np.array")
    return thing


def _captured(array: Any) -> Any:
    now = context()
    if id(array) not in now.captured:
        if now.classify is None:
            fail("this array is not an argument")
        type = now.classify(array)
        now.captured[id(array)] = array, type, arguments(type)[0]
    return now.captured[id(array)][2]


def attribute_of(owner: Any, name: str) -> Any:
    found = getattr(owner, name)
    home = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
    home = owner.__module__ if isinstance(owner, type | FunctionType) else home
    if isinstance(owner, tuple | enum.Enum) or str(home).partition(".")[0] in _NEVER_REBOUND:
        return lift(found)
    if not callable(found) or getattr(owner, name) is found:
        namespace = vars(owner) if isinstance(owner, ModuleType) else {}
        context().guard(namespace if name in namespace else owner, name, found)
    elif not isinstance(owner, type) and hasattr(type(owner), name):
        # A bound method is new each time, unlike the function in its class.
        attribute_of(type(owner), name)
        if hasattr(owner, "__dict__"):
            context().guard(vars(owner), name, ...)
    return lift(found)


def has_attribute(owner: Any, name: str) -> bool:
    found = hasattr(owner, name)
    if not found and hasattr(owner, "__dict__") and not isinstance(owner, enum.Enum | list | dict):
        context().guard(owner, name, ...)
    return found


def look_up(name: str, function: FunctionType) -> Any:
    """A name that is not local: in a cell, a global or a builtin."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    try:
        if name in cells:
            context().guard(cells[name], "cell_contents", cells[name].cell_contents)
            return lift(cells[name].cell_contents)
    except ValueError:
        fail(f"the variable '{name}' has no value yet")
    if function.__module__ is None or not function.__module__.startswith("sarek."):
        context().guard(function.__globals__, name, function.__globals__.get(name, ...))
    if name in function.__globals__:
        return lift(function.__globals__[name])
    if not hasattr(builtins, name):
        fail(f"name '{name}' is not defined")
    return getattr(builtins, name)
