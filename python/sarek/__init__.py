"""Sarek compiles ordinary Python, on NumPy and other arrays, for CPUs and GPUs."""

from . import _hooks  # noqa: F401
from ._array import Array
from ._creation import array, dtype, empty, zeros
from ._devices import Device, device, devices, synchronize
from ._errors import CopyWarning, DeviceError
from ._function import Function, Kernel, jit, kernel
from ._program import Program, compile
from ._translation import CompileError

__all__ = [
    "Array",
    "CompileError",
    "CopyWarning",
    "Device",
    "DeviceError",
    "Function",
    "Kernel",
    "Program",
    "array",
    "compile",
    "device",
    "devices",
    "dtype",
    "empty",
    "jit",
    "kernel",
    "synchronize",
    "zeros",
]
