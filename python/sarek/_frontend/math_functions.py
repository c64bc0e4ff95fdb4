"""The module `math`."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._types import BOOL, INT, ScalarType
from . import calls, iteration, nests, operators, prelude
from .arithmetic import equal, float_op, operate, select, ufunc
from .checks import checked
from .formulas import signed_zero
from .library import FUNCTIONS, implements
from .scalars import (
    INT32,
    UINT64,
    Number,
    Scalar,
    as_index,
    convert,
    is_float,
    promote,
    strong,
    type_of,
    weak_float,
)


def to_int(number: Number) -> Number:
    if is_float(type_of(number)):
        message = "ValueError: cannot convert NaN, or a float beyond 64 bits, to an integer"
        if isinstance(number, Scalar):
            # In float16 both bounds are infinite.
            fits = (number >= -(2.0**63)) & (number > -math.inf) & (number < 2.0**63)
        else:
            fits = math.isfinite(number)
        number = checked(number, fits, message)
    return (
        convert(number, INT)
        if isinstance(number, Scalar) or not math.isfinite(number)
        else int(number)
    )


def _real_type(*numbers: Number) -> ScalarType:
    """`math` gives a Python float, but keeps a type that is not the default one."""
    types = [type_of(number) for number in numbers if is_float(type_of(number))]
    type = functools.reduce(promote, types, weak_float())
    return weak_float() if type.weak or type == strong(weak_float()) else type


def real_function(name: str, *arguments: Any) -> Number:
    numbers = list(map(operators.number, arguments))
    type = _real_type(*numbers)
    if name in ("erf", "erfc", "fma"):
        return float_op(f"math.{name}", type, *numbers)
    result = ufunc(name, *(convert(number, strong(type)) for number in numbers))
    return convert(result, type if is_float(type_of(result)) else BOOL)


def _implements_math(name: str, implementation: Callable[..., Any]) -> None:
    function: Any = getattr(math, name, None)

    @functools.wraps(implementation)
    def exact_on_constants(*arguments: Any, **keywords: Any) -> Any:
        if all(type(x) in (int, float) for x in (*arguments, *keywords.values())):
            try:
                return function(*arguments, **keywords)
            except (ValueError, TypeError, ArithmeticError):
                pass
        return implementation(*arguments, **keywords)

    if function:
        FUNCTIONS[function] = exact_on_constants


def _of_one(name: str) -> Callable[..., Any]:
    return lambda x, /: real_function(name, x)


def _of_two(name: str) -> Callable[..., Any]:
    return lambda x, y, /: real_function(name, x, y)


def _rounded(name: str) -> Callable[..., Any]:
    return lambda x, /: to_int(
        real_function(name, x) if is_float(type_of(operators.number(x))) else x
    )


def _log(x: Any, base: Any = None, /) -> Number:
    logarithm = real_function("log", x)
    return logarithm if base is None else operate("divide", logarithm, real_function("log", base))


def _hypot(*coordinates: Any) -> Number:
    first, *others = coordinates or (0.0,)
    return functools.reduce(
        _of_two("hypot"), others, first if others else real_function("fabs", first)
    )


def _dist(p: Any, q: Any, /) -> Number:
    pairs = iteration.unrolled(calls.call(zip, [p, q], {"strict": True}))
    return _hypot(*(operators.binary("subtract", *pair) for pair in pairs))


def _modf(x: Any, /) -> tuple[Number, Number]:
    whole = real_function("trunc", x)
    rest = select(ufunc("isinf", x), 0, operate("subtract", x, whole))
    return convert(select(equal(rest, 0), signed_zero(rest, x), rest), type_of(whole)), whole


def _on_integers(function: Callable[..., Any], *arguments: Any) -> Any:
    given = [
        x if isinstance(x, bool) else as_index(operators.number(x), "the argument")
        for x in arguments
    ]
    return calls.call(function, given)


def _magnitude(integer: Any) -> Number:
    """In the one type that holds that of any integer."""
    number = operators.number(integer)
    return convert(
        number if type_of(number) == UINT64 else abs(as_index(number, "the argument")), UINT64
    )


def _gcd(*integers: Any) -> Number:
    def of_two(a: Number, b: Number) -> Any:
        return calls.call(prelude.gcd, [a, b])

    return convert(functools.reduce(of_two, [*map(_magnitude, integers)] or [0]), INT)


def _lcm(*integers: Any) -> Number:
    def of_two(a: Number, b: Number) -> Number:
        return (
            operate("floor_divide", a, operate("maximum", calls.call(prelude.gcd, [a, b]), 1)) * b
        )

    return convert(functools.reduce(of_two, [*map(_magnitude, integers)] or [1]), INT)


def _on_reals(function: Callable[..., Any], *arguments: Any) -> Any:
    """Halves are worked on in single precision, since the steps may overflow."""
    type = _real_type(*map(operators.number, arguments))
    wide = type if type.dtype.itemsize >= 4 else ScalarType(np.dtype(np.float32))
    result = calls.call(function, [convert(operators.number(x), wide) for x in arguments])
    if isinstance(result, tuple):
        return convert(result[0], type), *result[1:]
    return convert(result, type)


def _ldexp(x: Any, i: Any, /) -> Number:
    """In three steps, since 2**i alone may overflow."""
    result, exponent = convert(operators.number(x), type := _real_type(x)), as_index(i)
    most = 3 * (np.finfo(type.dtype).maxexp - 1)
    exponent = operate("maximum", operate("minimum", exponent, most), -most)
    for part in range(3):
        result = result * real_function("exp2", convert((exponent + part) // 3, type))
    return result


def _ulp(x: Any, /) -> Number:
    size = real_function("fabs", x)
    up, down = (real_function("nextafter", size, end) - size for end in (math.inf, 0))
    return select(ufunc("isinf", size), size, select(ufunc("isinf", up), -down, up))


# fmt: off
_MATH: dict[str, Callable[..., Any]] = {
    **{name: _of_one(name) for name in (
        "sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "exp2", "expm1", "log2", "log10",
        "log1p", "sqrt", "cbrt", "erf", "erfc", "fabs", "degrees", "radians",
        "isnan", "isinf", "isfinite")},
    **{f"a{name}": _of_one(f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: _rounded(name) for name in ("floor", "ceil", "trunc")},
    "atan2": _of_two("arctan2"), "pow": _of_two("power"),
    "copysign": _of_two("copysign"), "fmod": _of_two("fmod"),
    "log": _log, "hypot": _hypot, "dist": _dist, "modf": _modf, "gcd": _gcd, "lcm": _lcm,
    "nextafter": _of_two("nextafter"), "ldexp": _ldexp, "ulp": _ulp,
    "frexp": lambda x, /: _on_reals(prelude.frexp, x),
    "gamma": lambda x, /: _on_reals(prelude.gamma, x),
    "lgamma": lambda x, /: _on_reals(prelude.lgamma, x),
    "remainder": lambda x, y, /: _on_reals(prelude.remainder, x, y),
    "fsum": lambda seq, /: calls.call(prelude.fsum, [seq]),
    "sumprod": lambda p, q, /: calls.call(prelude.sumprod, [p, q]),
    "fma": lambda x, y, z, /: real_function("fma", x, y, z),
    "isqrt": lambda n, /: _on_integers(prelude.isqrt, n),
    "factorial": lambda n, /: _on_integers(prelude.falling_factorial, n, n, False),
    "perm": lambda n, k, /: _on_integers(prelude.falling_factorial, n, k, False),
    "comb": lambda n, k, /: _on_integers(prelude.falling_factorial, n, k, True),
    "isclose": lambda a, b, *, rel_tol=1e-9, abs_tol=0.0: calls.call(
        prelude.isclose, [a, b, rel_tol, abs_tol]),
}
# fmt: on

for _name, _implementation in _MATH.items():
    _implements_math(_name, _implementation)


# NumPy's functions that are made of these.


def _elementwise(function: Callable[..., Number], *operands: Any) -> Any:
    """Applies a function to numbers of the operands' common type, and gives that type."""
    operands = tuple(map(operators.numeric, operands))
    type = strong(functools.reduce(promote, map(operators.scalar_type, operands)))
    return nests.elementwise(lambda *xs: convert(function(*xs), type), *operands)


def _real(x: Any) -> Any:
    """In the type that NumPy's functions of floats compute in."""
    is_real = is_float(operators.scalar_type(operators.numeric(x)))
    return operators.apply("positive", x) if is_real else operators.apply("copysign", x, x)


FUNCTIONS[np.gcd] = lambda a, b, /: _elementwise(_gcd, a, b)
FUNCTIONS[np.lcm] = lambda a, b, /: _elementwise(_lcm, a, b)
FUNCTIONS[np.modf] = lambda x, /: tuple(
    _elementwise(lambda value, part=part: _modf(value)[part], _real(x)) for part in (0, 1)
)
FUNCTIONS[np.frexp] = lambda x, /: (
    _elementwise(lambda value: _on_reals(prelude.frexp, value)[0], _real(x)),
    nests.elementwise(lambda value: convert(_on_reals(prelude.frexp, value)[1], INT32), _real(x)),
)
FUNCTIONS[np.ldexp] = lambda x, i, /: nests.elementwise(
    lambda value, n: convert(_ldexp(value, n), type_of(value)), _real(x), operators.numeric(i)
)
FUNCTIONS[np.divmod] = lambda a, b, /: (
    operators.apply("floor_divide", a, b),
    operators.apply("remainder", a, b),
)


@implements(np.isclose)
def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    def is_close(x: Number, y: Number) -> Number:
        y = ufunc("multiply", y, 1.0)
        is_near = (abs(x - y) <= atol + rtol * abs(y)) & ufunc("isfinite", y)
        are_nans = operators.truth(equal_nan) & ufunc("isnan", x) & ufunc("isnan", y)
        return is_near | ufunc("equal", x, y) | are_nans

    return nests.elementwise(is_close, operators.numeric(a), operators.numeric(b))


@implements(np.nan_to_num)
def _nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    def finite(value: Number) -> Number:
        if not is_float(type_of(value)):
            return value
        most = np.finfo(type_of(value).dtype).max
        high, low = most if posinf is None else posinf, -most if neginf is None else neginf
        clipped = select(ufunc("isinf", value), select(value > 0, high, low), value)
        return select(ufunc("isnan", value), nan, clipped)

    return _elementwise(finite, x)
