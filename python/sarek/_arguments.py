"""What each kind of Python value is to a compiled function, and the types that a key names.

The extension module asks once for each class and each dtype, and remembers the answer.
"""

from __future__ import annotations

import contextlib
import enum
import numbers
import operator
import sys
import types
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _closures, _dlpack, _native, _records
from ._derivatives import Gradient
from ._native import Handling, Node
from ._types import (
    BOOL,
    FLOAT,
    INT,
    ArrayType,
    ClosureType,
    DType,
    Element,
    ListType,
    RecordType,
    ScalarType,
    StaticType,
    TupleType,
    Type,
    VariantType,
    declared_fields,
    dtype_of,
    element_of,
    field_names,
    is_scalar_dtype,
)

Split: TypeAlias = tuple[Hashable, tuple[Any, ...], bytes]
"""A value's node in a key, the values that it is made of, and the slots of its other leaves.

The node is hashable, and `_type_of` knows its kinds. It is None if the one part is the value.
"""


class Token:
    """Stands for a type in a key, where it is much quicker to hash and compare."""

    __slots__ = ("type",)

    def __init__(self, type_: Type) -> None:
        self.type = type_


_tokens: dict[Type, Token] = {}


def token_of(type_: Type) -> Token:
    return _tokens.get(type_) or _tokens.setdefault(type_, Token(type_))


class Packed(NamedTuple):
    """A value that is already in slots."""

    token: Token
    slots: bytes


def element_of_dtype(dtype: DType) -> _native.Element:
    element = element_of(dtype)
    expected = dtype_of(element)
    token = token_of(element)
    return _native.Element(dtype, token, dtype.itemsize, expected.alignment, dtype == expected)


def static_type(value: Any) -> StaticType:
    if isinstance(value, _native.Array) and value._is_scalar:
        return StaticType(np.asarray(value)[()])
    try:
        hash(value)
    except TypeError:
        raise TypeError(
            f"a static argument must be hashable, and a {type(value).__name__} is not"
        ) from None
    return StaticType(value)


def handling_of(cls: type) -> tuple[Handling, object]:
    if issubclass(cls, np.ndarray):
        masked = getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())
        if issubclass(cls, (np.matrix, masked)):
            raise TypeError(f"a {cls.__name__} does not compute as an array does: use np.asarray")
        return Handling.NUMPY_ARRAY, None
    if issubclass(cls, _native.Array):
        return Handling.SAREK_ARRAY, None
    if issubclass(cls, np.generic) and not issubclass(cls, np.flexible):
        if not is_scalar_dtype(dtype := np.dtype(cls)):
            raise TypeError(f"values of type {dtype} are not supported")
        if issubclass(cls, np.number | np.bool_):
            return Handling.NUMPY_SCALAR, dtype
    elif hasattr(cls, "__dlpack__") and not issubclass(cls, np.generic):
        return Handling.FOREIGN, _dlpack.exporter_of(cls)
    return Handling.SPLIT, _splitter_of(cls)


def _splitter_of(cls: type) -> Callable[[Any], Split]:
    if cls is Packed:
        return lambda packed: (packed.token, (), packed.slots)
    if cls is _closures.Constant:
        return lambda constant: _split_constant(constant.value)
    if cls is types.FunctionType:
        return _split_function
    if cls in (Gradient, types.MethodType):
        return _converter(_closures.as_closure)
    if (names := field_names(cls)) is not None:
        return _record_splitter(cls, names)
    if issubclass(cls, str | bytes | type | np.dtype | enum.Enum):
        return _split_static
    if issubclass(cls, np.generic):
        return lambda value: (None, (_pack(value, element_of(value.dtype)),), b"")
    if issubclass(cls, tuple):
        return _converter(tuple)
    if issubclass(cls, list):
        return _split_list
    if issubclass(cls, numbers.Integral | float):
        return _converter(float if issubclass(cls, float) else int)
    if hasattr(cls, "__array__") or issubclass(cls, range):
        return _converter(_read_only_array)
    if issubclass(cls, numbers.Number | dict | set | bytearray | memoryview):
        raise TypeError(f"a compiled function cannot take a {cls.__name__}")
    return _split_object


def _split_static(value: object) -> Split:
    return static_type(value), (), b""


class _Identity(NamedTuple):
    """Objects that compare equal may differ in the attributes that a function reads."""

    address: int
    value: object

    def __hash__(self) -> int:
        return self.address


def _split_object(value: object) -> Split:
    # A method of a compiled class is a new object each time that it is asked for.
    by_value = callable(value) and type(value).__hash__ is not None
    return StaticType(value) if by_value else _Identity(id(value), value), (), b""


def _split_constant(value: object) -> Split:
    if isinstance(value, tuple | str | numbers.Number | np.generic | np.dtype | _native.Array):
        with contextlib.suppress(TypeError):
            return _split_static(value)
    return _split_object(value)


def _split_function(function: types.FunctionType) -> Split:
    template, parts = _closures.split(function) or (StaticType(function), ())
    return template, parts, b""


def _converter(convert: Callable[[Any], object]) -> Callable[[Any], Split]:
    return lambda value: (None, (convert(value),), b"")


def _read_only_array(value: object) -> object:
    """The array may be a copy, to which a write would be lost."""
    array = np.asarray(value).view()
    array.flags.writeable = False
    return array


def _split_list(items: list[Any]) -> Split:
    """Numbers, in lists of any depth, make an array."""
    first: object = items
    for _ in range(_records.HIGHEST_RANK):
        if not isinstance(first, list) or not first:
            break
        first = first[0]
    is_numeric = isinstance(first, list | numbers.Real | np.bool_)
    return (None, (_read_only_array(items),), b"") if is_numeric else (list, tuple(items), b"")


def _pack(value: object, element: Element) -> Packed:
    return Packed(token_of(element), b"".join(_records.slots_of(value, element)))


def _as_declared(element: Element | None, value: Any) -> object:
    """Converts a field to its annotation, unless it holds arrays."""
    match element:
        case ScalarType(dtype) if isinstance(value, int | float | np.generic) or getattr(
            value, "_is_scalar", False
        ):
            # Rounding 2.5 for an `int` field would change the answer, and Python would not.
            is_exact = dtype.kind == "f" or type(value) is dtype.type or dtype.type(value) == value
            return dtype.type(value) if is_exact else value
        case TupleType(items) if type(value) is tuple and len(value) == len(items):
            return tuple(map(_as_declared, items, value))
        case VariantType():
            with contextlib.suppress(TypeError, ValueError):
                return _pack(value, element)
    return value


def _record_splitter(cls: type, names: tuple[str, ...]) -> Callable[[Any], Split]:
    declared = [declared_fields(cls)[name] for name in names]
    read: Callable[[Any], tuple[Any, ...]] = (
        operator.attrgetter(*names)
        if len(names) > 1
        else lambda record: tuple(getattr(record, name) for name in names)
    )
    if not any(declared):
        return lambda record: (cls, read(record), b"")
    return lambda record: (cls, tuple(map(_as_declared, declared, read(record))), b"")


def types_of(key: _native.Key) -> tuple[tuple[Type, ...], tuple[str, ...]]:
    """The types of a call's arguments, and the keywords of the last ones."""
    nodes = zip(key[::2], key[1::2], strict=True)
    arguments, keywords = [], []
    for code, detail in nodes:
        if _node_of(code) is Node.KEYWORD:
            keywords.append(detail)
        else:
            arguments.append(_type_of(code, detail, nodes))
    return tuple(arguments), tuple(keywords)


def _node_of(code: int) -> Node:
    return Node(code % _native.DENSE)


def _type_of(code: int, detail: Any, rest: Iterator[tuple[int, Any]]) -> Type:
    count = code // _native.COUNT_UNIT
    match _node_of(code):
        case Node.SCALAR:
            return {bool: BOOL, int: INT, float: FLOAT}.get(detail) or detail.type
        case Node.ARRAY:
            dense, read_only = bool(code & _native.DENSE), bool(code & _native.READ_ONLY)
            return ArrayType(detail.type, count, contiguous=dense, read_only=read_only)
        case Node.STATIC:
            return StaticType(detail)
    parts = tuple(_type_of(*next(rest), rest) for _ in range(count))
    if _node_of(code) is Node.TUPLE:
        return TupleType(parts)
    if detail is list:
        return ListType(parts)
    if isinstance(detail, type):
        return RecordType(detail, tuple(zip(field_names(detail) or (), parts, strict=True)))
    if isinstance(detail, types.FunctionType):
        return ClosureType(detail, parts)
    if isinstance(detail, Token):
        return detail.type
    if isinstance(detail, _Identity):
        return StaticType(detail.value)
    return detail or parts[0]


_NO_STATICS = types.SimpleNamespace(static=frozenset())


def key_of(*values: object) -> _native.Key:
    return _native.key_of(_NO_STATICS, values, {})


def type_of(value: object) -> Type:
    return types_of(key_of(value))[0][0]
