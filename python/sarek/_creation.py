"""New arrays on a device."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from . import _devices, _native, _records
from ._array import Array
from ._devices import Device
from ._transfers import HostArray, to_device, to_host
from ._types import DType, Element, dtype_of, element_of, field_names

Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def dtype(description: Any) -> DType:
    """NumPy's dtype for a scalar type, a dataclass, a named tuple, `tuple[...]` or `A | B`.

    It has C's layout, and arrays of it give compiled functions instances of those classes.
    """
    return dtype_of(element_of(description))


def array(host: Any, dtype: Any = None, *, device: str | Device | None = None) -> Array:
    """A copy of an array, or of a list of numbers or records, on a device.

    With no `device` that is the GPU which `host` is on, if any, and otherwise the chosen device.
    """
    element = None if dtype is None else element_of(dtype)
    if hasattr(host, "__dlpack__") and not isinstance(host, np.ndarray | np.generic):
        source = host if isinstance(host, Array) else _native.view(host)
        if source._gpu and source._gpu is _devices.device(device or source._gpu) and source.shape:
            from . import _eager

            copy: Array = _eager.call(_same, (host,), {})
            return (
                copy
                if dtype is None or dtype_of(element_of(dtype)) == copy.dtype
                else copy.astype(dtype)
            )
        host, device = to_host(source), device or source._gpu
    return to_device(_host_array(host, element), _target(device))


def zeros(shape: Shape, dtype: Any = np.float64, *, device: str | Device | None = None) -> Array:
    return _native.allocate(_target(device), _sizes(shape), dtype_of(element_of(dtype)), True)


def empty(shape: Shape, dtype: Any = np.float64, *, device: str | Device | None = None) -> Array:
    """An array whose elements may hold anything."""
    return _native.allocate(_target(device), _sizes(shape), dtype_of(element_of(dtype)), False)


def _same(x: Any) -> Any:
    return x


def _target(device: str | Device | None) -> Device:
    return _native.current_device() if device is None else _devices.device(device)


def _sizes(shape: Any) -> list[int]:
    is_one_size = not isinstance(shape, Sequence) and np.ndim(shape) == 0
    return [operator.index(size) for size in ([shape] if is_one_size else shape)]


def _host_array(values: Any, element: Element | None) -> HostArray:
    if field_names(type(values)) is not None:
        return _host_array([values], element).reshape(())
    if isinstance(values, tuple) and values and field_names(type(values[0])) is not None:
        values = list(values)
    shape, items = _flatten(values) if isinstance(values, list) else ((), [])
    if element is None and items and field_names(type(items[0])) is not None:
        classes = list(dict.fromkeys(map(type, items)))
        if len(classes) > 1:
            raise TypeError("records of several classes need a dtype: sk.array(values, A | B)")
        element = element_of(classes[0])
    if element is None:
        return np.asarray(values)
    if not (items and dtype_of(element).names):
        return np.asarray(values, dtype_of(element))
    records = np.zeros(len(items), dtype_of(element))
    for position, item in enumerate(items):
        _records.store(records[position, ...], item, element)
    return records.reshape(shape)


def _flatten(values: list[Any]) -> tuple[tuple[int, ...], list[Any]]:
    """The shape of nested lists, and their items."""
    shape = [len(values)]
    while values and isinstance(values[0], list) and len(shape) <= _records.HIGHEST_RANK:
        shape.append(len(values[0]))
        if any(not isinstance(row, list) or len(row) != shape[-1] for row in values):
            raise ValueError("the rows of an array must have one length")
        values = [item for row in values for item in row]
    return tuple(shape), values
