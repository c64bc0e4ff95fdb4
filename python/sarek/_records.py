"""Records and variants as Python objects, as a program's leaves, and as NumPy's structured data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ._types import (
    NONE,
    ClosureType,
    DType,
    Element,
    RecordType,
    ScalarType,
    StaticType,
    TupleType,
    Type,
    VariantType,
    dtype_of,
    field_names,
)

SLOT_BYTES = 8
HIGHEST_RANK = 64
"""NumPy's limit. It also stops the walk into a list that holds itself."""


def parts_of(type_: Type) -> tuple[Type, ...]:
    match type_:
        case TupleType(items):
            return items
        case RecordType(_, fields):
            return tuple(field for _, field in fields)
        case VariantType(parts) | ClosureType(_, parts):
            return parts
    return ()


def make_record(record: RecordType, values: Sequence[Any]) -> Any:
    """An instance with these fields. Its `__init__` has had its turn, in the compiled code."""
    cls = record.cls
    if cls is None:
        fields = [(name, np.asarray(v).dtype) for (name, _), v in zip(record.fields, values)]  # noqa: B905
        return np.array(tuple(values), np.dtype(fields, align=True))[()]
    if issubclass(cls, tuple):
        return tuple.__new__(cls, values)
    instance: object = object.__new__(cls)
    for (name, _), value in zip(record.fields, values, strict=True):
        object.__setattr__(instance, name, value)
    return instance


def _fields(value: Any, element: TupleType | RecordType) -> list[Any]:
    if isinstance(element, RecordType) and field_names(type(value)) is not None:
        return [getattr(value, name) for name, _ in element.fields]
    if isinstance(element, RecordType) and isinstance(value, dict | np.void):
        return [value[name] for name, _ in element.fields]
    count = len(parts_of(element))
    items: Any = value
    if isinstance(value, tuple | list | np.void) and len(items) == count:
        return list(items)
    raise TypeError(f"expected a value with {count} fields, not {value!r}")


def _is_case(value: Any, case: Element, exactly: bool) -> bool:
    match case:
        case RecordType(cls) if cls is not None:
            return type(value) is cls if exactly else isinstance(value, cls)
        case TupleType(items):
            return type(value) is tuple and len(value) == len(items)
        case ScalarType(dtype) if np.isscalar(value) or getattr(value, "shape", None) == ():
            given = np.asarray(value).dtype
            return bool(given == dtype if exactly else np.can_cast(given, dtype, "same_kind"))
    return case == NONE and value is None


def _payload(variant: np.void | np.ndarray[Any, Any], case: Element) -> np.ndarray[Any, Any]:
    return np.ndarray((), dtype_of(case), buffer=variant["payload"])


def _case_of(value: Any, variant: VariantType) -> tuple[int, Any]:
    """A variant's tag and its payload."""
    if isinstance(value, np.void) and value.dtype.names == ("tag", "payload"):
        tag = int(value["tag"])
        if not 0 <= tag < len(variant.cases):
            raise ValueError(f"the tag {tag} names none of a variant's {len(variant.cases)} cases")
        case = variant.cases[tag]
        return tag, None if case == NONE else _payload(value, case)[()]
    for exactly in (True, False):
        for tag, case in enumerate(variant.cases):
            if _is_case(value, case, exactly):
                return tag, value
    raise TypeError(f"{value!r} is not one of its variant's cases")


def slot_of(value: Any, dtype: DType) -> bytes:
    return np.asarray(value, dtype).reshape(()).tobytes().ljust(SLOT_BYTES, b"\0")


def _leaf_count(element: Element) -> int:
    own = isinstance(element, ScalarType | VariantType)
    return own + sum(map(_leaf_count, parts_of(element)))


def slots_of(value: Any, element: Element) -> Iterator[bytes]:
    """The leaves that a translated function takes for a value."""
    match element:
        case ScalarType(dtype):
            yield slot_of(value, dtype)
        case TupleType() | RecordType():
            for field, part in zip(_fields(value, element), parts_of(element), strict=True):
                yield from slots_of(field, part)
        case VariantType(cases):
            tag, payload = _case_of(value, element)
            yield slot_of(tag, np.dtype(np.int32))
            for position, case in enumerate(cases):
                if position == tag:
                    yield from slots_of(payload, case)
                else:
                    yield bytes(SLOT_BYTES * _leaf_count(case))


def store(place: np.ndarray[Any, Any], value: Any, element: Element) -> None:
    """Writes a value into an array of rank 0."""
    match element:
        case ScalarType():
            place[()] = value
        case TupleType() | RecordType():
            names, fields = place.dtype.names or (), _fields(value, element)
            for name, field, part in zip(names, fields, parts_of(element), strict=True):
                store(place[name], field, part)
        case VariantType(cases):
            tag, payload = _case_of(value, element)
            place["tag"] = tag
            if cases[tag] != NONE:
                store(_payload(place, cases[tag]), payload, cases[tag])


def load(value: Any, element: Element, as_result: bool = False) -> Any:
    """The Python object for an element of a NumPy array. A result keeps NumPy's scalars."""
    match element:
        case ScalarType():
            return value if as_result else value.item()
        case StaticType(constant):
            return constant
        case VariantType(cases):
            tag, payload = _case_of(value, element)
            return load(payload, cases[tag], as_result)
        case TupleType() | RecordType():
            pairs = zip(_fields(value, element), parts_of(element), strict=True)
            parts = [load(field, part, as_result) for field, part in pairs]
            has_class = isinstance(element, RecordType) and (element.cls or as_result)
            return make_record(element, parts) if has_class else tuple(parts)  # type: ignore[arg-type]
