"""Python's built-in functions, and `math`."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from .._types import BOOL, INT, ScalarType
from . import calls, iteration, objects, operators, prelude, reductions
from .arithmetic import equal, float_op, operate, select, ufunc
from .arrays import Array, decayed
from .checks import checked, require
from .control import branch
from .library import FUNCTIONS, implements
from .scalars import (
    Number,
    Scalar,
    as_index,
    convert,
    is_float,
    is_number,
    promote,
    strong,
    type_of,
    weak_float,
)
from .variants import for_each_case, not_none

_NOT_GIVEN = object()


def _is_vector(value: Any) -> bool:
    return isinstance(value, Array) and value.rank == 1 and isinstance(value.element, ScalarType)


def _conversion(name: str, of_number: Callable[[Number], Any]) -> Callable[..., Any]:
    def convert_case(value: Any) -> Any:
        if method := objects.special_method(value, f"__{name}__"):
            return calls.call(method, [])
        if isinstance(value, str):
            return calls.evaluate_now({"int": int, "float": float}[name], value)
        return of_number(operators.number(value))

    return lambda value=0, /: for_each_case(not_none(value), convert_case)


def _to_int(number: Number) -> Number:
    if is_float(type_of(number)):
        message = "ValueError: cannot convert NaN or an infinity to an integer"
        number = checked(number, abs(number) < math.inf, message)
    return (
        convert(number, INT)
        if isinstance(number, Scalar) or not math.isfinite(number)
        else int(number)
    )


FUNCTIONS[int] = _conversion("int", _to_int)
FUNCTIONS[float] = _conversion("float", lambda number: convert(number, weak_float()))
FUNCTIONS[bool] = lambda value=False, /: operators.truth(value)
FUNCTIONS[operator.index] = lambda value, /: as_index(operators.number(value))
FUNCTIONS[slice] = lambda *bounds: slice(*bounds)
FUNCTIONS[dict] = lambda **items: items


@implements(method="item")
def _item(value: Any) -> Number:
    if isinstance(value, Array):
        require(equal(value.size, 1), "ValueError: item() of an array of {} elements", value.size)
        value = value.get(*[0] * value.rank)
    type = type_of(operators.number(value))
    return convert(
        value, weak_float() if is_float(type) else BOOL if type.dtype.kind == "b" else INT
    )


@implements(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    number = operators.number(number)
    if ndigits is not None:
        return calls.evaluate_now(round, number, ndigits)
    return _to_int(_real_function("rint", number) if is_float(type_of(number)) else number)


@implements(divmod)
def _divmod(a: Any, b: Any, /) -> tuple[Any, Any]:
    return operators.binary("floor_divide", a, b), operators.binary("remainder", a, b)


@implements(pow)
def _pow(base: Any, exp: Any) -> Any:
    return operators.binary("power", base, exp)


@implements(functools.partial)
def _partial(function: Any, /, *first: Any, **named: Any) -> Any:
    def partial(*arguments: Any, **keywords: Any) -> Any:
        return calls.call(function, first + arguments, named | keywords)

    return calls.Builtin(partial, "partial")


@implements(functools.reduce)
def _reduce(function: Any, iterable: Any, initial: Any = None, /) -> Any:
    return calls.call(prelude.folded, [function, iterable, initial])


@implements(sum)
def _sum(iterable: Any, /, start: Any = 0) -> Any:
    if _is_vector(iterable) and is_number(start):
        type = promote(type_of(start), iterable.element)
        return operate("add", start, reductions.total(iterable, dtype=type.dtype))
    return calls.call(prelude.total, [iterable, start])


@implements(math.prod)
def _prod(iterable: Any, /, *, start: Any = 1) -> Any:
    return calls.call(prelude.product, [iterable, start])


@implements(any)
def _any(iterable: Any, /) -> Any:
    if _is_vector(iterable):
        return convert(reductions.any_of(iterable), BOOL)
    return calls.call(prelude.finds, [iterable, True])


@implements(all)
def _all(iterable: Any, /) -> Any:
    if _is_vector(iterable):
        return convert(reductions.all_of(iterable), BOOL)
    return operate("logical_not", calls.call(prelude.finds, [iterable, False]))


def _extreme(is_max: bool, *values: Any, key: Any = None, default: Any = _NOT_GIVEN) -> Any:
    """The first of the best, so a NaN wins only if it comes first."""
    items = values[0] if len(values) == 1 else tuple(map(decayed, values))
    beats = operator.gt if is_max else operator.lt
    if key is None and default is _NOT_GIVEN and _is_vector(items):
        best = reductions.extreme("fmax" if is_max else "fmin", items)
        return select(ufunc("isnan", first := items.get(0)), first, best)
    if key is None and isinstance(items, tuple) and items and all(map(is_number, items)):
        return functools.reduce(functools.partial(_better, beats), items)
    return calls.call(
        prelude.best, [items, key, beats, () if default is _NOT_GIVEN else (default,)]
    )


def _better(beats: Any, old: Number, new: Number) -> Number:
    type = promote(type_of(old), type_of(new))
    if type == INT:
        return operate("maximum" if beats is operator.gt else "minimum", convert(old, INT), new)
    return branch(calls.call(beats, [new, old]), lambda: new, lambda: old)


FUNCTIONS[max] = functools.partial(_extreme, True)
FUNCTIONS[min] = functools.partial(_extreme, False)


# math


def _real_type(*numbers: Number) -> ScalarType:
    """`math` gives a Python float, but keeps a type that is not the default one."""
    types = [type_of(number) for number in numbers if is_float(type_of(number))]
    type = functools.reduce(promote, types, weak_float())
    return weak_float() if type.weak or type == strong(weak_float()) else type


def _real_function(name: str, *arguments: Any) -> Number:
    numbers = list(map(operators.number, arguments))
    type = _real_type(*numbers)
    if name in ("erf", "erfc", "fma"):
        return float_op(f"math.{name}", type, *numbers)
    result = ufunc(name, *(convert(number, strong(type)) for number in numbers))
    return convert(result, type if is_float(type_of(result)) else BOOL)


def _implements_math(name: str, implementation: Callable[..., Any]) -> None:
    function = getattr(math, name, None)

    @functools.wraps(implementation)
    def exact_on_constants(*arguments: Any, **keywords: Any) -> Any:
        if all(type(x) in (int, float) for x in (*arguments, *keywords.values())):
            try:
                return function(*arguments, **keywords)  # type: ignore[misc]
            except (ValueError, TypeError, ArithmeticError):
                pass
        return implementation(*arguments, **keywords)

    if function:
        FUNCTIONS[function] = exact_on_constants


def _of_one(name: str) -> Callable[..., Any]:
    return lambda x, /: _real_function(name, x)


def _of_two(name: str) -> Callable[..., Any]:
    return lambda x, y, /: _real_function(name, x, y)


def _rounded(name: str) -> Callable[..., Any]:
    return lambda x, /: _to_int(
        _real_function(name, x) if is_float(type_of(operators.number(x))) else x
    )


def _log(x: Any, base: Any = None, /) -> Number:
    logarithm = _real_function("log", x)
    return logarithm if base is None else operate("divide", logarithm, _real_function("log", base))


def _hypot(*coordinates: Any) -> Number:
    first, *others = coordinates or (0.0,)
    return functools.reduce(
        _of_two("hypot"), others, first if others else _real_function("fabs", first)
    )


def _dist(p: Any, q: Any, /) -> Number:
    pairs = iteration.unrolled(calls.call(zip, [p, q], {"strict": True}))
    return _hypot(*(operators.binary("subtract", *pair) for pair in pairs))


def _modf(x: Any, /) -> tuple[Number, Number]:
    whole = _real_function("trunc", x)
    rest = select(ufunc("isinf", x), 0, operate("subtract", x, whole))
    return _real_function("copysign", rest, x), whole


def _on_integers(function: Callable[..., Any], *arguments: Any) -> Any:
    given = [
        x if isinstance(x, bool) else as_index(operators.number(x), "the argument")
        for x in arguments
    ]
    return calls.call(function, given)


def _gcd(*integers: Any) -> Number:
    return functools.reduce(lambda a, b: _on_integers(prelude.gcd, a, b), integers, 0)


def _lcm(*integers: Any) -> Number:
    def of_two(a: Number, b: Number) -> Number:
        return abs(a // operate("maximum", _gcd(a, b), 1) * as_index(b))

    return functools.reduce(of_two, integers, 1)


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
    "fma": lambda x, y, z, /: _real_function("fma", x, y, z),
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
