"""Numbers: their types, promotion and conversion.

A number that is known at compile time is just that Python or NumPy number. Any other is a `Scalar`.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from .._types import BOOL, INT, DType, ScalarType, is_scalar_dtype
from .context import context, fail, pure, writer
from .ir import Value

Number: TypeAlias = Any
"""A `Scalar`, or a Python or NumPy number."""

Bounds: TypeAlias = tuple[int, int]

BOOL_ = ScalarType(np.dtype(np.bool_))
INT32 = ScalarType(np.dtype(np.int32))
INT64 = ScalarType(np.dtype(np.int64))
UINT64 = ScalarType(np.dtype(np.uint64))
FLOAT64 = ScalarType(np.dtype(np.float64))

ANY_SIZE: Bounds = (0, 2**63 - 1)
STORED_SIZE: Bounds = (0, 2**57)


def _operator(name: str, reflected: bool = False) -> Callable[..., Number]:
    def method(*operands: Number) -> Number:
        from .arithmetic import operate

        return operate(name, *(reversed(operands) if reflected else operands))

    return method


@dataclass(frozen=True)
class Scalar:
    """A number in an SSA value. Its operators emit code; `==` only says if two are one value."""

    value: Value
    type: ScalarType
    bounds: Bounds | None = field(default=None, compare=False)

    __array_ufunc__ = None

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __and__, __rand__ = _operator("bitwise_and"), _operator("bitwise_and", True)
    __or__, __ror__ = _operator("bitwise_or"), _operator("bitwise_or", True)
    __xor__, __rxor__ = _operator("bitwise_xor"), _operator("bitwise_xor", True)
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __neg__, __abs__ = _operator("negative"), _operator("absolute")

    def __bool__(self) -> bool:
        raise TypeError("a run-time number has no truth value at compile time")


def is_number(value: object) -> bool:
    if isinstance(value, np.generic):
        return is_scalar_dtype(value.dtype)
    return isinstance(value, Scalar | int | float)


def is_float(type: ScalarType) -> bool:
    return type.dtype.kind not in "biu"


def is_integer(value: object) -> bool:
    return is_number(value) and type_of(value).dtype.kind in "iu"


def weak_float() -> ScalarType:
    return ScalarType(context().options.default_float, weak=True)


def type_of(number: Number) -> ScalarType:
    if isinstance(number, Scalar):
        return number.type
    if isinstance(number, np.generic):
        return ScalarType(number.dtype)
    if isinstance(number, bool):
        return BOOL
    return INT if isinstance(number, int) else weak_float()


def strong(type: ScalarType) -> ScalarType:
    """The type that a number has in an array."""
    return ScalarType(weak_float().dtype if type.weak and is_float(type) else type.dtype)


@functools.cache
def scalar_type_text(type: ScalarType) -> str:
    if type == INT:
        return "index"
    if type.dtype.kind == "b":
        return "i1"
    if type.dtype.name == "bfloat16":
        return "bf16"
    return f"{'f' if is_float(type) else 'i'}{type.dtype.itemsize * 8}"


def limits(dtype: DType) -> Bounds:
    bits = dtype.itemsize * 8
    if dtype.kind == "i":
        return -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    return 0, 1 if dtype.kind == "b" else 2**bits - 1


def bounds_of(integer: Number) -> Bounds:
    if isinstance(integer, Scalar):
        return integer.bounds or limits(integer.type.dtype)
    return int(integer), int(integer)


def fits(bounds: Bounds, dtype: DType) -> bool:
    least, greatest = limits(dtype)
    return least <= bounds[0] and bounds[1] <= greatest


def is_natural(integer: Number) -> bool:
    return bounds_of(integer)[0] >= 0


def bounded(integer: Number, least: int, greatest: int) -> Number:
    """The same integer, known to lie within these bounds too."""
    if not isinstance(integer, Scalar):
        return integer
    low, high = bounds_of(integer)
    return Scalar(integer.value, integer.type, (max(low, least), min(high, greatest)))


def promote(a: ScalarType, b: ScalarType) -> ScalarType:
    """NumPy 2's rule, in which a weak number adopts the type that it meets."""
    if a == b:
        return a
    if a.weak and b.weak:
        return weak_float() if is_float(a) or is_float(b) else INT
    if not a.weak and not b.weak:
        return ScalarType(np.promote_types(a.dtype, b.dtype))
    weak, other = (a, b) if a.weak else (b, a)
    adopts = is_float(other) or weak == BOOL or (weak == INT and other != BOOL_)
    return other if adopts else strong(weak)


def convert(number: Number, type: ScalarType) -> Number:
    """The number in another type, as by `astype`."""
    if not isinstance(number, Scalar):
        return _convert_constant(number, type)
    if number.type == type:
        return number
    is_exact = not is_float(number.type) and not is_float(type)
    bounds = bounds_of(number) if is_exact and fits(bounds_of(number), type.dtype) else None
    # An argument is converted once, on the host: the device may not have its type.
    is_argument = number.value in context().parameters
    with writer().inside(writer().prologue if is_argument else writer().block):
        return Scalar(_cast(number, type), type, bounds)


def _convert_constant(number: Number, type: ScalarType) -> Number:
    if type.dtype.kind == "b":
        return bool(number) if type.weak else np.bool_(bool(number))
    if is_float(type):
        if isinstance(number, int):
            number = float(number) if number.bit_length() < 1024 else math.inf * (number > 0 or -1)
        with np.errstate(over="ignore"):
            return float(number) if type.weak else type.dtype.type(number)
    whole = int(number) if isinstance(number, int) or math.isfinite(number) else 0
    least, greatest = limits(type.dtype)
    wrapped = (whole - least) % (greatest - least + 1) + least
    return wrapped if type.weak else type.dtype.type(wrapped)


def _cast(number: Scalar, type: ScalarType) -> Value:
    source = number.type
    old, new = scalar_type_text(source), scalar_type_text(type)
    is_signed = source.dtype.kind == "i"
    if old == new:
        return number.value
    if new == "i1":
        compare = "cmpf une" if is_float(source) else "cmpi ne"
        return pure(f"arith.{compare}, {number.value}, {ssa(0, source)} : {old}", new, cheap=True)

    if is_float(source) and is_float(type):
        if source.dtype.itemsize == type.dtype.itemsize:
            return _cast(convert(number, ScalarType(np.dtype(np.float32))), type)
        op = "extf" if source.dtype.itemsize < type.dtype.itemsize else "truncf"
    elif is_float(source):
        # As on the machines that NumPy runs on, what fits a wider integer wraps into a narrow one.
        if type not in (INT32, INT64, UINT64):
            return _cast(convert(number, INT32 if type.dtype.itemsize < 4 else INT64), type)
        op = "fptoui" if type == UINT64 else "fptosi"
    elif is_float(type):
        if source == INT:
            narrow = INT32 if fits(bounds_of(number), INT32.dtype) else INT64
            return _cast(convert(number, narrow), type)
        op = "sitofp" if is_signed else "uitofp"
    elif INT in (source, type):
        op = "index_cast" if is_signed else "index_castui"
    elif source.dtype.itemsize > type.dtype.itemsize:
        op = "trunci"
    else:
        op = "extsi" if is_signed else "extui"
    return pure(f"arith.{op} {number.value} : {old} to {new}", new, cheap=True)


def reinterpreted(number: Number, type: ScalarType) -> Scalar:
    """The number of another type, of the same size, that has the same bits."""
    value, text = ssa(number, strong(type_of(number))), scalar_type_text(type)
    return Scalar(pure(f"arith.bitcast {value} : {value.type} to {text}", text, cheap=True), type)


def ssa(number: Number, type: ScalarType | None = None) -> Value:
    """The SSA value of a number, converted if a type is given."""
    type = type or type_of(number)
    number = convert(number, type)
    if isinstance(number, Scalar):
        return number.value
    text = scalar_type_text(type)
    if text == "i1":
        return pure(f"arith.constant {'true' if number else 'false'}", text, cheap=True)
    literal = _float_literal(number, type.dtype) if is_float(type) else _signed(number, type.dtype)
    return pure(f"arith.constant {literal} : {text}", text, cheap=True)


def _signed(integer: Number, dtype: DType) -> int:
    half = 1 << (dtype.itemsize * 8 - 1)
    return (int(integer) + half) % (2 * half) - half


def _float_literal(number: Number, dtype: DType) -> str:
    with np.errstate(over="ignore"):
        rounded = np.array(number).astype(dtype)
    if not math.isfinite(rounded):
        return f"0x{int(rounded.view(f'u{dtype.itemsize}')):X}"
    digits, e, exponent = repr(float(rounded)).partition("e")
    return f"{digits if '.' in digits else digits + '.0'}{e}{exponent}"


def as_index(value: Any, what: str = "an index") -> Number:
    """An integer of any type as a Python `int`, which is an `index` at run time."""
    if not is_number(value) or is_float(type_of(value)):
        from .values import describe

        fail(f"{what} must be an integer, not {describe(value)}")
    if isinstance(value, Scalar) and value.type == UINT64:
        from .arithmetic import minimum

        value = minimum(value, ANY_SIZE[1])
    if not isinstance(value, Scalar):
        return max(-ANY_SIZE[1], min(int(value), ANY_SIZE[1]))
    return convert(value, INT)
