"""The universal functions that take more than one op. Their operands all have one type."""

from __future__ import annotations

import math
import operator

import numpy as np

from .._types import ScalarType
from .arithmetic import (
    FLOAT_FORMULAS,
    INTEGER_FORMULAS,
    differs,
    equal,
    float_op,
    integer_op,
    materialize,
    maximum,
    negation,
    select,
)
from .checks import checked
from .context import pure
from .scalars import (
    INT64,
    Bounds,
    Number,
    Scalar,
    bounded,
    bounds_of,
    convert,
    is_natural,
    reinterpreted,
    scalar_type_text,
    ssa,
    type_of,
)


def _exponent_of_two(divisor: Scalar) -> int | None:
    low, high = bounds_of(divisor)
    return low.bit_length() - 1 if low == high > 0 and low & (low - 1) == 0 else None


def _floor_divide(a: Scalar, b: Scalar) -> Number:
    if (shift := _exponent_of_two(b)) is not None:
        return _right_shift(a, materialize(shift, a.type))
    if is_natural(a) and is_natural(b):
        bounds = 0, bounds_of(a)[1] // max(1, bounds_of(b)[0])
        return integer_op("arith.divui", a.type, a, b, bounds=bounds)
    return integer_op("arith.floordivsi", a.type, a, b)


def _remainder(a: Scalar, b: Scalar) -> Number:
    if _exponent_of_two(b) is not None:
        return a & (bounds_of(b)[0] - 1)
    if is_natural(a) and is_natural(b):
        rest: Number = integer_op("arith.remui", a.type, a, b)
    else:
        rest = integer_op("arith.remsi", a.type, a, b)
        wrong_sign = rest < 0 if is_natural(b) else differs(rest, 0) & ((rest ^ b) < 0)
        rest = select(wrong_sign, rest + b, rest)
    return bounded(rest, 0, max(0, bounds_of(b)[1] - 1)) if is_natural(b) else rest


def _shift(op: str, a: Scalar, count: Scalar, bounds: Bounds | None) -> Number:
    """A count that is too large shifts everything out."""
    width = a.type.dtype.itemsize * 8
    if a.type.weak:
        count = checked(count, count >= 0, "ValueError: negative shift count")
    if bounds_of(count) == (0, 0):
        return a
    shifted = integer_op(op, a.type, a, count, bounds=bounds)
    fits_width = (count >= 0) & (count < width)
    if not isinstance(fits_width, Scalar) and fits_width:
        return shifted
    emptied = integer_op(op, a.type, a, width - 1) if op == "arith.shrsi" else 0
    return select(fits_width, shifted, emptied)


def _left_shift(a: Scalar, count: Scalar) -> Number:
    is_small = is_natural(a) and is_natural(count) and bounds_of(count)[1] < 64
    bounds = (0, bounds_of(a)[1] << bounds_of(count)[1]) if is_small else None
    return _shift("arith.shli", a, count, bounds)


def _right_shift(a: Scalar, count: Scalar) -> Number:
    (low, high), least = bounds_of(a), min(max(bounds_of(count)[0], 0), 64)
    op = "arith.shrsi" if a.type.dtype.kind == "i" else "arith.shrui"
    return _shift(op, a, count, (min(low >> least, 0), max(high >> least, 0)))


def _power(base: Scalar, exponent: Scalar) -> Number:
    low, high = bounds_of(exponent)
    if 0 <= low == high <= 4:
        return math.prod([base] * low, start=convert(1, base.type))
    message = "ValueError: an integer cannot be raised to the negative power {}"
    exponent = checked(exponent, exponent >= 0, message, exponent)
    if high >= 2**63:
        # The op's exponent is signed. Powers that wrap repeat every 2**62 steps.
        exponent = select(exponent < 2**63, exponent, exponent % 2**62 + 2**62)
    return integer_op("math.ipowi", INT64, base, exponent)


def signed_zero(zero: Number, sign: Number) -> Number:
    """`copysign(zero, sign)`, but with the slope of `zero`."""
    # Subtracting +0 keeps either sign. Some drivers turn `0 - zero` into a negation.
    return float_op("math.copysign", type_of(zero), 0, sign) - ((1 - zero) - 1)


def _float_remainder(a: Scalar, b: Scalar) -> Number:
    rest = float_op("arith.remf", a.type, a, b)
    moved = select((rest < 0) ^ (b < 0), rest + b, rest)
    return select(equal(rest, 0), signed_zero(rest, b), moved)


def _float_floor_divide(a: Scalar, b: Scalar) -> Number:
    """Agrees with the remainder, which the floor of the rounded quotient does not."""
    rest = float_op("arith.remf", a.type, a, b)
    quotient = (a - rest) / b
    quotient = select(differs(rest, 0) & ((rest < 0) ^ (b < 0)), quotient - 1, quotient)
    floor = float_op("math.floor", a.type, quotient)
    whole = select(quotient - floor > 0.5, floor + 1, floor)
    whole = select(equal(quotient, 0), float_op("math.copysign", a.type, 0, a / b), whole)
    return select(equal(b, 0), a / b, whole)


def _hypot(a: Scalar, b: Scalar) -> Number:
    wide = a.type if a.type.dtype.itemsize >= 4 else ScalarType(np.dtype(np.float32))
    text = scalar_type_text(wide)
    call = f'sarek.intrinsic "hypot"({ssa(a, wide)}, {ssa(b, wide)}) : ({text}, {text}) -> {text}'
    return Scalar(pure(call, text), wide)


def _add_logarithms(a: Scalar, b: Scalar, log_of_base: float) -> Number:
    """One formula serves where `a` equals `b`, so that its derivatives are right there too."""
    larger, smaller = select(a > b, a, b), select(a > b, b, a)
    gap = select(equal(a, b) & equal(abs(a), math.inf), 0, smaller - larger)
    ratio = float_op("math.exp", a.type, gap * log_of_base)
    return larger + float_op("math.log1p", a.type, ratio) / log_of_base


def _sign(x: Scalar) -> Number:
    return select(x > 0, 1, select(x < 0, convert(-1, x.type), select(equal(x, 0), 0, x)))


def _has_sign_bit(x: Scalar) -> Number:
    return float_op("math.copysign", x.type, 1, x) < 0


def _next_after(x: Scalar, target: Scalar) -> Number:
    """Floats of one sign are in the order of their bits."""
    whole = ScalarType(np.dtype(f"i{x.type.dtype.itemsize}"))
    bits = reinterpreted(x, whole)
    moved = reinterpreted(select((x < target) ^ (x < 0), bits + 1, bits - 1), x.type)
    least = float_op("math.copysign", x.type, np.finfo(x.type.dtype).smallest_subnormal, target)
    moved = select(equal(x, target), target, select(equal(x, 0), least, moved))
    return select(differs(x, x) | differs(target, target), math.nan, moved)


def _same(x: Scalar) -> Number:
    return x


FLOAT_FORMULAS |= {
    "positive": _same,
    "conjugate": _same,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "sign": _sign,
    "signbit": _has_sign_bit,
    "floor_divide": _float_floor_divide,
    "remainder": _float_remainder,
    "hypot": _hypot,
    "nextafter": _next_after,
    "logaddexp": lambda a, b: _add_logarithms(a, b, 1.0),
    "logaddexp2": lambda a, b: _add_logarithms(a, b, math.log(2)),
    "heaviside": lambda x, at_zero: select(equal(x, 0), at_zero, select(x < 0, 0, _sign(x))),
    "isnan": lambda x: differs(x, x),
    "isinf": lambda x: equal(abs(x), math.inf),
    "isfinite": lambda x: abs(x) < math.inf,
    **dict.fromkeys(("degrees", "rad2deg"), lambda x: x * (180 / math.pi)),
    **dict.fromkeys(("radians", "deg2rad"), lambda x: x * (math.pi / 180)),
}

INTEGER_FORMULAS |= {
    **dict.fromkeys(("positive", "conjugate", "floor", "ceil", "trunc"), _same),
    "negative": lambda x: convert(0, x.type) - x,
    "absolute": lambda x: x if is_natural(x) else maximum(x, -x),
    "invert": lambda x: x ^ convert(-1, x.type),
    "square": lambda x: x * x,
    "reciprocal": lambda x: select(equal(abs(x), 1), x, 0),
    "sign": _sign,
    "floor_divide": _floor_divide,
    "remainder": _remainder,
    "power": _power,
    "left_shift": _left_shift,
    "right_shift": _right_shift,
    "bitwise_count": lambda x: integer_op("math.ctpop", x.type, abs(x)),
    "isnan": lambda x: False,
    "isinf": lambda x: False,
    "isfinite": lambda x: True,
    "logical_not": negation,
    "logical_and": operator.and_,
    "logical_or": operator.or_,
    "logical_xor": operator.xor,
}
