"""From the leaves that a program returns to the value that its Python function does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._native import Form, Output
from ._records import make_record, parts_of
from ._types import (
    NONE,
    ArrayType,
    RecordType,
    ScalarType,
    StaticType,
    TupleType,
    Type,
    VariantType,
    dtype_of,
)

Assemble: TypeAlias = Callable[[tuple[Any, ...]], Any] | None
"""None stands for the only leaf, or for None if there are no leaves."""

_Build: TypeAlias = Callable[[Iterator[Any]], Any]
_PYTHON_NUMBERS = {"b": Form.BOOL, "i": Form.INT, "f": Form.FLOAT}
_TAG = ScalarType(np.dtype(np.int32))


def plan(result: Type) -> tuple[tuple[Output, ...], Assemble]:
    """What each leaf turns into, and how to put them together."""
    outputs: list[Output] = []
    build = _builder(result, outputs, in_record=False)
    if _is_leaf(result) or result == NONE:
        return tuple(outputs), None
    if isinstance(result, TupleType) and all(map(_is_leaf, result.items)):
        return tuple(outputs), tuple
    return tuple(outputs), lambda leaves: build(iter(leaves))


def has_scalars(result: Type) -> bool:
    """Whether any scalar in it becomes an `sk.Array`, and so may stay on the device."""
    if isinstance(result, TupleType):
        return any(map(has_scalars, result.items))
    return isinstance(result, ScalarType) and not result.weak


def _is_leaf(type_: Type) -> bool:
    return isinstance(type_, ScalarType | ArrayType)


def _builder(type_: Type, outputs: list[Output], in_record: bool) -> _Build:
    """The scalars in a record come to the host, so that a `float` field holds a float."""
    match type_:
        case ArrayType(element):
            outputs.append(Output(Form.ARRAY, _native.element(dtype_of(element))))
            return next
        case ScalarType(dtype, weak=True):
            outputs.append(Output(_PYTHON_NUMBERS[dtype.kind]))
            return next
        case ScalarType(dtype) if in_record:
            outputs.append(Output(Form.BYTES))
            return lambda leaves: np.frombuffer(next(leaves), dtype)[0]
        case ScalarType(dtype):
            outputs.append(Output(Form.SCALAR, _native.element(dtype)))
            return next
        case StaticType(value):
            return lambda leaves: value

    parts = (_TAG, *type_.cases) if isinstance(type_, VariantType) else parts_of(type_)
    in_record = in_record or not isinstance(type_, TupleType)
    builders = [_builder(part, outputs, in_record) for part in parts]

    def build(leaves: Iterator[Any]) -> Any:
        values = [builder(leaves) for builder in builders]
        if isinstance(type_, RecordType):
            return make_record(type_, values)
        return values[1 + values[0]] if isinstance(type_, VariantType) else tuple(values)

    return build
