"""What DLPack leaves to each library: its types, its streams, and whether it may be written."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._native import UNKNOWN_STREAM
from ._types import DType

CPU, CUDA, CUDA_MANAGED = 1, 2, 13
LEGACY_STREAM, NO_ORDER = 1, -1
_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
_BFLOAT, _COMPLEX = 4, 5

Exported: TypeAlias = tuple[object, int, bool]
"""A capsule, the CUDA stream that its producer is working in, and whether it is immutable."""


def bfloat16() -> DType:
    try:
        dtype: DType = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        raise TypeError("NumPy has bfloat16 only with the package ml_dtypes: install it") from None
    return dtype


def dtype_of_dlpack(code: int, bits: int, lanes: int) -> DType:
    if (code, bits, lanes) == (_BFLOAT, 16, 1):
        return bfloat16()
    for kind, known in _TYPE_CODES.items():
        sizes = {"b": (8,), "f": (16, 32, 64)}.get(kind, (8, 16, 32, 64))
        if code == known and bits in sizes and lanes == 1:
            return np.dtype(f"{kind}{bits // 8}")
    name = f"complex{bits}" if code == _COMPLEX else f"(code {code}, {bits} bits, {lanes} lanes)"
    raise TypeError(f"elements of type {name} are not supported")


def type_code(dtype: DType) -> int:
    if dtype.kind in _TYPE_CODES:
        return _TYPE_CODES[dtype.kind]
    if dtype.name == "bfloat16":
        return _BFLOAT
    raise BufferError("DLPack has no records: export one field at a time, or use np.asarray")


def exporter_of(cls: type) -> Callable[[Any], Exported]:
    """How to get at the arrays of a class that has `__dlpack__`."""
    libraries = {base.__module__.partition(".")[0] for base in cls.__mro__}
    if "torch" in libraries:
        return _torch_exporter()
    if "cupy" in libraries:
        return _cupy_exporter()
    return _export_immutable if libraries & {"jax", "jaxlib"} else _export_any


def _capsule(array: Any, **options: Any) -> object:
    try:
        return array.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # The producer is older than DLPack 1.0.
        return array.__dlpack__(**options)


def _export_any(array: Any) -> Exported:
    on_cuda = array.__dlpack_device__()[0] in (CUDA, CUDA_MANAGED)
    capsule = _capsule(array, stream=LEGACY_STREAM) if on_cuda else _capsule(array)
    return capsule, UNKNOWN_STREAM, False


def _export_immutable(array: Any) -> Exported:
    """Nothing that the producer queues later can change the array, so no order is needed."""
    return _export_any(array)[0], LEGACY_STREAM, True


def _cupy_exporter() -> Callable[[Any], Exported]:
    current_stream = sys.modules["cupy"].cuda.get_current_stream

    def export(array: Any) -> Exported:
        return _capsule(array, stream=NO_ORDER), current_stream(array.data.device_id).ptr, False

    return export


def _torch_exporter() -> Callable[[Any], Exported]:
    # Tensor.__dlpack__ and torch.cuda.current_stream each take several microseconds.
    torch = sys.modules["torch"]
    to_capsule = importlib.import_module("torch.utils.dlpack").to_dlpack
    current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
        lambda index: torch.cuda.current_stream(index).cuda_stream
    )

    def export(tensor: Any) -> Exported:
        if tensor.requires_grad and torch.is_grad_enabled():
            raise TypeError(
                "this call would lose a tensor's gradient: wrap the function with "
                "sarek.torch.differentiable and make the tensor an argument of its own, "
                "or pass tensor.detach()"
            )
        stream = current_stream(tensor.get_device()) if tensor.is_cuda else LEGACY_STREAM
        if tensor.is_neg():  # DLPack cannot say that the bytes are to be negated.
            return to_capsule(tensor.resolve_neg()), stream, True
        return to_capsule(tensor), stream, False

    return export
