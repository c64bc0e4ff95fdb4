"""The types of a compiled function's arguments and results.

A type is a hashable tree. Its leaves, depth first, are the arguments or results of the entry
function in MLIR; each class says what it contributes.
"""

from __future__ import annotations

import dataclasses
import functools
import types
import typing
import weakref
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

DType: TypeAlias = "np.dtype[Any]"


@dataclass(frozen=True)
class ScalarType:
    """One MLIR scalar.

    A weak one is a Python number: a `bool`, an `int` (int64, as `index`) or a `float` (float64).
    """

    dtype: DType
    weak: bool = False


@dataclass(frozen=True)
class ArrayType:
    """An array, which is a memref if the function writes it or it overlaps, and else a tensor.

    A contiguous array is one MLIR value of its rank. Any other is a buffer of rank 1 that spans all
    its elements, and then `index` values that count elements: the offset of the first element in
    that buffer, the sizes, and the strides. Results are contiguous.
    """

    element: Element
    rank: int
    contiguous: bool = True
    read_only: bool = False
    overlaps: bool = False
    """It may share memory with another argument, and the function writes one of the two."""


@dataclass(frozen=True)
class TupleType:
    """The leaves of each item."""

    items: tuple[Type, ...]


class ListType(TupleType):
    """The same, for a list, which does not compare or index an array as a tuple does."""


@dataclass(frozen=True)
class RecordType:
    """A dataclass or a named tuple: the leaves of each field.

    The element of a structured array may have no class.
    """

    cls: type | None
    fields: tuple[tuple[str, Type], ...]


@dataclass(frozen=True)
class VariantType:
    """An `i32` that counts the cases from 0, and then the leaves of every case.

    Those of the absent cases hold anything.
    """

    cases: tuple[Type, ...]


@dataclass(frozen=True)
class StaticType:
    """A value that is part of the program, such as `None`, a string or a function: no leaves."""

    value: Any
    spelling: str = dataclasses.field(init=False, repr=False)
    """Tells apart values that compare equal, such as 1, 1.0 and True, or 0.0 and -0.0."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "spelling", "" if callable(self.value) else repr(self.value))


@dataclass(frozen=True)
class ClosureType:
    """A function, as an argument: the leaves of its free variables, and then of its defaults."""

    function: types.FunctionType
    parts: tuple[Type, ...]


Type: TypeAlias = (
    ScalarType | ArrayType | TupleType | RecordType | VariantType | StaticType | ClosureType
)
Element: TypeAlias = Type
"""A type with no arrays, weak numbers or static values in it, but for a variant's `None`."""

NONE = StaticType(None)
BOOL = ScalarType(np.dtype(np.bool_), weak=True)
INT = ScalarType(np.dtype(np.int64), weak=True)
FLOAT = ScalarType(np.dtype(np.float64), weak=True)

_METADATA_KEY = "sarek"


def is_scalar_dtype(dtype: DType) -> bool:
    return (dtype.kind in "biuf" and dtype.itemsize <= 8) or dtype.name == "bfloat16"


def field_names(cls: type) -> tuple[str, ...] | None:
    """The fields of a dataclass or a named tuple; None for any other class."""
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls))
    return getattr(cls, "_fields", None) if issubclass(cls, tuple) else None


@functools.lru_cache(maxsize=1024)
def declared_fields(cls: type) -> dict[str, Element | None]:
    """What each field's annotation fixes. None stands for a field that takes what it is given."""
    declared: dict[str, Element | None] = {}
    for name in field_names(cls) or ():
        try:
            declared[name] = element_of(annotation_of(cls, name))
        except (TypeError, NameError, RecursionError):
            declared[name] = None
    return declared


received_annotations: weakref.WeakKeyDictionary[type, dict[str, object]]
received_annotations = weakref.WeakKeyDictionary()
"""Those of classes from other processes, whose modules are not here to resolve them in."""


def annotation_of(cls: type, name: str) -> object:
    """Resolves one annotation alone, so that a name missing from another does no harm."""
    if name in received_annotations.get(cls, ()):
        return received_annotations[cls][name]
    for owner in cls.__mro__:
        annotations = getattr(owner, "__annotations__", {})
        if name in annotations:
            holder = type("Holder", (), {"__annotations__": {name: annotations[name]}})
            holder.__module__ = owner.__module__
            return typing.get_type_hints(holder)[name]
    raise TypeError(f"field '{name}' of {cls.__name__} has no annotation")


def element_of(description: Any) -> Element:
    """The element type for a dtype, a scalar type, a record class, `tuple[...]` or a union."""
    origin, parts = typing.get_origin(description), typing.get_args(description)
    if description is None or description is types.NoneType:
        return NONE
    if origin in (typing.Union, types.UnionType):
        return VariantType(tuple(element_of(part) for part in parts))
    if origin is tuple and parts:
        return TupleType(tuple(element_of(part) for part in parts))
    if isinstance(description, type) and (names := field_names(description)) is not None:
        fields = tuple((name, element_of(annotation_of(description, name))) for name in names)
        return RecordType(description, fields)
    if origin is None and isinstance(description, np.dtype | type | str | list):
        return _element_of_dtype(np.dtype(description))
    raise TypeError(f"{description!r} cannot be the element of an array")


def _element_of_dtype(dtype: DType) -> Element:
    if dtype.names:
        if dtype.metadata and _METADATA_KEY in dtype.metadata:
            return typing.cast(Element, dtype.metadata[_METADATA_KEY])
        fields = tuple((name, _element_of_dtype(dtype[name])) for name in dtype.names)
        if dtype.names == tuple(f"_{place}" for place in range(len(fields))):
            return TupleType(tuple(field for _, field in fields))
        return RecordType(None, fields)
    if not is_scalar_dtype(dtype):
        raise TypeError(f"elements of type {dtype} are not supported")
    return ScalarType(dtype.newbyteorder("=") if not dtype.isnative else dtype)


def dtype_of(element: Element) -> DType:
    """The dtype with C's layout. It remembers `element`, so `element_of` finds the classes again.

    A variant is the fields `tag` and `payload`. The bytes of the payload are the `dtype_of` the
    present case.
    """
    fields: list[tuple[str, DType]]
    match element:
        case ScalarType(dtype):
            return dtype
        case TupleType(items):
            fields = [(f"_{place}", dtype_of(item)) for place, item in enumerate(items)]
        case RecordType(_, named):
            fields = [(name, dtype_of(field)) for name, field in named]
        case VariantType(cases):
            return _variant_dtype(element, [dtype_of(case) for case in cases if case != NONE])
        case _:
            raise TypeError(f"{element} cannot be the element of an array")
    return np.dtype(fields, align=True, metadata={_METADATA_KEY: element})


def _variant_dtype(variant: VariantType, payloads: list[DType]) -> DType:
    """A variant is as aligned as its payloads, which NumPy cannot tell from raw bytes."""
    alignment = max([4, *(payload.alignment for payload in payloads)])
    size = max([0, *(payload.itemsize for payload in payloads)])
    words = np.dtype((f"u{alignment}", (-(-size // alignment),)))
    fields = [("tag", np.dtype(np.int32)), ("payload", words)]
    return np.dtype(fields, align=True, metadata={_METADATA_KEY: variant})
