"""Python's built-in functions."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from .._types import BOOL, INT, ScalarType
from . import calls, objects, operators, prelude, reductions
from .arithmetic import differs, equal, operate, select, ufunc
from .arrays import Array, decayed
from .checks import require
from .context import fail
from .control import branch
from .library import FUNCTIONS, METHODS, constant, implements
from .math_functions import real_function, to_int
from .scalars import (
    Number,
    Scalar,
    as_index,
    convert,
    is_float,
    is_number,
    promote,
    type_of,
    weak_float,
)
from .values import Builtin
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


FUNCTIONS[int] = _conversion("int", to_int)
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


def _round_to_digits(x: Scalar, digits: int) -> Number:
    """Python rounds the exact value, so a tie that only the scaling made is not one."""
    if abs(digits) > 22:
        fail("a float can be rounded to at most 22 digits")
    scale = 10.0 ** abs(digits)
    scaled = x * scale if digits >= 0 else x / scale
    excess = real_function("fma", *((x, scale, -scaled) if digits >= 0 else (-scaled, scale, x)))
    below = real_function("floor", scaled)
    is_false_tie = equal(below + 0.5, scaled) & (below < scaled) & differs(excess, 0)
    whole = select(is_false_tie, below + (excess > 0), real_function("rint", scaled))
    rounded = real_function("copysign", whole / scale if digits >= 0 else whole * scale, x)
    return select(abs(scaled) < 2.0**53, rounded, x)


@implements(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    number = operators.number(number)
    if ndigits is not None and not type_of(number).weak:
        return METHODS["round"](number, ndigits)
    if ndigits is not None and isinstance(number, Scalar) and is_float(number.type):
        return _round_to_digits(number, constant(as_index(ndigits, "ndigits"), "ndigits"))
    if ndigits is not None:
        return calls.evaluate_now(round, number, ndigits)
    return to_int(real_function("rint", number) if is_float(type_of(number)) else number)


@implements(divmod)
def _divmod(a: Any, b: Any, /) -> tuple[Any, Any]:
    return operators.binary("floor_divide", a, b), operators.binary("remainder", a, b)


@implements(pow)
def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return operators.binary("power", base, exp)
    integers = [as_index(operators.number(x), "an argument of pow()") for x in (base, exp, mod)]
    return calls.call(prelude.power_modulo, integers)


@implements(functools.partial)
def _partial(function: Any, /, *first: Any, **named: Any) -> Any:
    def partial(*arguments: Any, **keywords: Any) -> Any:
        return calls.call(function, first + arguments, named | keywords)

    return Builtin(partial, "partial")


@implements(functools.reduce)
def _reduce(function: Any, iterable: Any, initial: Any = None, /) -> Any:
    return calls.call(prelude.folded, [function, iterable, initial])


@implements(sum)
def _sum(iterable: Any, /, start: Any = 0) -> Any:
    if isinstance(getattr(iterable, "element", None), ScalarType) and is_number(start):
        type = promote(type_of(start), iterable.element)
        return operators.binary("add", start, reductions.total(iterable, 0, type.dtype))
    return calls.call(prelude.total, [iterable, start])


@implements(next)
def _next(iterator: Any, /, *default: Any) -> Any:
    return calls.call(prelude.first, [iterator, default])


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
    items: Any = values[0] if len(values) == 1 else tuple(map(decayed, values))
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
        return operate("maximum" if beats is operator.gt else "minimum", old + 0, new)
    return branch(calls.call(beats, [new, old]), lambda: new, lambda: old)


FUNCTIONS[max] = functools.partial(_extreme, True)
FUNCTIONS[min] = functools.partial(_extreme, False)
