"""Between NumPy's arrays and a device's."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _native
from ._types import dtype_of, element_of

if TYPE_CHECKING:
    from ._array import Array
    from ._devices import Device

HostArray: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"
BYTE = np.dtype(np.uint8)


def bytes_at(address: int, size: int, owner: object, read_only: bool = False) -> HostArray:
    interface = {"version": 3, "typestr": "|u1", "shape": (size,), "data": (address, read_only)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def laid_over(array: Array, extent: HostArray) -> HostArray:
    """An array like `array`, in bytes that stand for those of its extent."""
    offset = array._address - array._extent()[0]
    return np.ndarray(array.shape, array.dtype, extent, offset, array.strides)


def _address_of(host: HostArray) -> int:
    return _native.view(host)._address


def to_host(array: Array) -> HostArray:
    """A view of an array on the host, or a copy of one on a GPU."""
    low, high = array._extent()
    if low == high:
        return np.empty(array.shape, array.dtype)
    if array._gpu is None:
        return laid_over(array, bytes_at(low, high - low, array, array._is_read_only))
    extent = np.empty(high - low, BYTE)
    array._read(low, _address_of(extent), high - low)
    return laid_over(array, extent)


def assign(array: Array, values: Any, index: Any = ...) -> None:
    """`array[index] = values`, by way of the host."""
    low, high = array._extent()
    if array._gpu is None or low == high:
        to_host(array)[index] = values
        return
    extent = np.empty(high - low, BYTE)
    # The bytes between the elements have to go back as they were.
    if index is not ... or not array._is_dense() or not array._is_addressable():
        array._read(low, _address_of(extent), high - low)
    laid_over(array, extent)[index] = values
    array._write(low, _address_of(extent), high - low)


def to_device(host: HostArray, device: Device) -> Array:
    """A dense copy, with the byte order and the padding that compiled code expects."""
    dtype = dtype_of(element_of(host.dtype))
    array = _native.allocate(device, host.shape, dtype, False)
    if array._gpu is None:
        assign(array, host)
    elif host.nbytes:
        dense = np.asarray(host, dtype, order="C")
        array._write(array._address, _address_of(dense), dense.nbytes)
    return array
