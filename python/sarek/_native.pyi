"""The extension module: the C interface, and the path of a call that has been made before."""

import enum
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from typing import Any, Self, TypeAlias

import numpy as np

from . import _array, _devices

Key: TypeAlias = tuple[Any, ...]
"""The types of a call's arguments. Arguments.h gives the format."""

Layout: TypeAlias = tuple[int, int, list[int], list[tuple[str, int, Layout]]]
"""A type's SarekTypeKind, size and shape, and the name, offset and type of each part."""

DENSE: int
READ_ONLY: int
COUNT_UNIT: int
UNKNOWN_STREAM: int

class Node(enum.Enum):
    SCALAR = 0
    ARRAY = 1
    STATIC = 2
    TUPLE = 3
    SPLIT = 4
    KEYWORD = 5

class Handling(enum.Enum):
    NUMPY_ARRAY = 0
    NUMPY_SCALAR = 1
    SAREK_ARRAY = 2
    FOREIGN = 3
    SPLIT = 4

class Form(enum.Enum):
    ARRAY = 0
    SCALAR = 1
    BOOL = 2
    INT = 3
    FLOAT = 4
    BYTES = 5

class Device:
    def __init__(self, name: str, /) -> None: ...
    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...
    def synchronize(self) -> None: ...

class Element:
    def __init__(
        self, dtype: np.dtype[Any], token: Hashable, size: int, alignment: int, is_native: bool, /
    ) -> None: ...

class Output:
    def __init__(self, form: Form, element: Element | None = None) -> None: ...

class Array:
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...

    _gpu: _devices.Device | None
    _source: object
    _address: int
    _is_read_only: bool
    _is_scalar: bool

    def _is_dense(self) -> bool: ...
    def _is_addressable(self) -> bool: ...
    def _may_overlap(self, other: Array, /) -> bool: ...
    def _extent(self) -> tuple[int, int]: ...
    def _view(
        self, address: int, shape: Sequence[int], strides: Sequence[int], dtype: np.dtype[Any], /
    ) -> Self: ...
    def _read(self, start: int, host: int, size: int, /) -> None: ...
    def _write(self, start: int, host: int, size: int, /) -> None: ...
    def _share(self, stream: int, /) -> None: ...
    def _capsule(self, type_code: int, versioned: bool, is_copy: bool, /) -> Any: ...

class Program:
    def __init__(
        self, device: Device, sources: list[tuple[bytes, bytes]], entry: str, unchecked: bool, /
    ) -> None: ...
    @property
    def is_cached(self) -> bool: ...
    @property
    def arguments(self) -> list[Layout]: ...
    @property
    def results(self) -> list[Layout]: ...

def current_device() -> _devices.Device: ...
def device_names() -> list[str]: ...
def element(dtype: np.dtype[Any], /) -> Element: ...
def allocate(
    device: Device, shape: Sequence[int], dtype: np.dtype[Any], zeroed: bool, /
) -> _array.Array: ...
def view(array: object, /) -> _array.Array: ...
def key_of(table: object, args: tuple[Any, ...], kwargs: dict[str, Any], /) -> Key: ...
def call(
    table: object, args: tuple[Any, ...], kwargs: dict[str, Any], sizes: tuple[Any, ...], /
) -> Any: ...
def set_hooks(
    *,
    array_class: type[Array],
    chosen_device: ContextVar[Any],
    open_device: Callable[[str], Device],
    element_of_dtype: Callable[[np.dtype[Any]], Element],
    dtype_of_dlpack: Callable[[int, int, int], np.dtype[Any]],
    handling_of: Callable[[type], tuple[Handling, object]],
    static_type: Callable[[object], Hashable],
    stage: Callable[[list[_array.Array], frozenset[int], tuple[int, ...], Any, bool], object],
    exception_for: Callable[[int, str, str, str, int, int], Exception],
) -> None: ...
