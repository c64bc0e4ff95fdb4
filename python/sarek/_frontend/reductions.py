"""NumPy's reductions, running totals and products of matrices."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._types import ScalarType
from . import indexing, nests, operators
from .arithmetic import comparison, equal, negation, operate, select, ufunc
from .arrays import Array, decayed, product
from .checks import checked, counter_type, require
from .context import context, fail
from .creation import as_array, cast, element_for
from .library import FUNCTIONS, METHODS, constant, implements
from .reshapes import merged
from .scalars import (
    ANY_SIZE,
    BOOL_,
    INT64,
    UINT64,
    Number,
    bounded,
    convert,
    is_float,
    limits,
    promote,
    strong,
    weak_float,
)
from .values import describe

_FLOAT32 = ScalarType(np.dtype(np.float32))

_IDENTITIES = {
    **dict.fromkeys(("add", "logical_or", "logical_xor", "bitwise_or", "bitwise_xor"), 0),
    **dict.fromkeys(("multiply", "logical_and"), 1),
    "bitwise_and": -1,
}


def _numbers(value: Any) -> tuple[Array, ScalarType]:
    array = as_array(value)
    if not isinstance(array.element, ScalarType):
        fail(f"expected an array of numbers, but got {describe(array)}")
    return array, array.element


def identity(name: str, type: ScalarType) -> Number:
    if name in ("fmin", "fmax") and is_float(type):
        return convert(math.nan, type)
    if name in ("minimum", "maximum", "fmin", "fmax"):
        ends = (-math.inf, math.inf) if is_float(type) else limits(type.dtype)
        return convert(ends["min" in name], type)
    if name not in _IDENTITIES:
        fail(f"'{name}' cannot be regrouped, so it cannot combine an array")
    return convert(_IDENTITIES[name], type)


def _operator(name: str) -> nests.Operator:
    return lambda left, right: [operators.apply(name, left[0], right[0])]


def _along(array: Array, axis: Any, keepdims: Any, function: Callable[[Array], Any]) -> Any:
    """Applies a function of a vector to the given axes, merged into one."""
    axes = array.axis_numbers(axis)
    view = array.with_axes_last(axes) if axes else array.with_new_axis(array.rank)
    result = nests.elementwise(lambda part: function(merged(part)), view, core=max(1, len(axes)))
    if constant(keepdims, "keepdims"):
        result = as_array(result)
        for number in axes:
            result = result.with_new_axis(number)
    return result


def _count(array: Array, axis: Any) -> Number:
    return product([array.shape[number] for number in array.axis_numbers(axis)])


def _working(type: ScalarType) -> ScalarType:
    """Halves are summed in single precision."""
    return _FLOAT32 if is_float(type) and type.dtype.itemsize < 4 else type


def _combined(name: str, vector: Array, type: ScalarType, neutral: Number = None) -> Number:
    wide = _working(type)
    neutral = identity(name, wide) if neutral is None else convert(neutral, wide)
    vector = nests.converted(nests.converted(vector, type), wide)
    return convert(nests.reduce(name, [vector], [neutral], _operator(name))[0], type)


def _accumulator(name: str, own: ScalarType, dtype: Any) -> Any:
    if dtype is not None:
        return element_for(dtype)
    if name.startswith("logical"):
        return BOOL_
    if is_float(own) or name not in ("add", "multiply"):
        return own
    return UINT64 if own.dtype.kind == "u" else INT64


def _reduction(name: str, a: Any, axis: Any, dtype: Any, keepdims: Any, initial: Any = None) -> Any:
    array, own = _numbers(a)
    type = _accumulator(name, own, dtype)
    if name not in _IDENTITIES and initial is None:
        require(_count(array, axis) > 0, f"ValueError: an empty array has no {name}")
    neutral = None
    if name in ("fmin", "fmax") and isinstance(initial, float) and not math.isnan(initial):
        # The result cannot be NaN, which spares the loop a test.
        neutral = identity("minimum" if name == "fmin" else "maximum", type)
    result = _along(array, axis, keepdims, lambda vector: _combined(name, vector, type, neutral))
    return result if initial is None else operators.apply(name, convert(initial, type), result)


@implements(np.sum, method="sum")
def total(
    a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, initial: Any = None
) -> Any:
    return _reduction("add", a, axis, dtype, keepdims, initial)


@implements(np.prod, method="prod")
def _prod(
    a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, initial: Any = None
) -> Any:
    return _reduction("multiply", a, axis, dtype, keepdims, initial)


def extreme(
    name: str, a: Any, axis: Any = None, *, keepdims: bool = False, initial: Any = None
) -> Any:
    return _reduction(name, a, axis, None, keepdims, initial)


FUNCTIONS[np.min] = FUNCTIONS[np.amin] = METHODS["min"] = functools.partial(extreme, "minimum")
FUNCTIONS[np.max] = FUNCTIONS[np.amax] = METHODS["max"] = functools.partial(extreme, "maximum")


@implements(np.any, method="any")
def any_of(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _reduction("logical_or", a, axis, None, keepdims)


@implements(np.all, method="all")
def all_of(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _reduction("logical_and", a, axis, None, keepdims)


@implements(np.count_nonzero)
def _count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return total(nests.converted(as_array(a), BOOL_), axis, keepdims=keepdims)


@implements(np.mean, method="mean")
def _mean(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    array, own = _numbers(a)
    type: Any = own if dtype is None and is_float(own) else element_for(dtype)
    count = _count(array, axis)

    def mean(vector: Array) -> Number:
        return convert(ufunc("divide", _combined("add", vector, _working(type)), count), type)

    return _along(array, axis, keepdims, mean)


@implements(np.var, method="var")
def _var(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: bool = False) -> Any:
    array, _ = _numbers(a)
    squares = operators.apply(
        "square", operators.apply("subtract", array, _mean(array, axis, keepdims=True))
    )
    freedom = operate("maximum", _count(array, axis) - ddof, 0)
    return operators.apply("divide", total(squares, axis, keepdims=keepdims), freedom)


@implements(np.std, method="std")
def _std(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: bool = False) -> Any:
    return operators.apply("sqrt", _var(a, axis, ddof=ddof, keepdims=keepdims))


@implements(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    array, own = _numbers(x)
    array = nests.converted(array, own if is_float(own) else strong(weak_float()))
    is_vector = len(array.axis_numbers(axis)) == 1
    if constant(ord, "ord") is None or ord == (2 if is_vector else "fro"):
        squares = operators.apply("square", array)
        return operators.apply("sqrt", total(squares, axis, keepdims=keepdims))
    if not is_vector or ord not in (1, math.inf):
        fail("norm() supports ord=1, 2 and inf for vectors, and 'fro' for matrices")
    sizes = operators.apply("absolute", array)
    return _reduction("add" if ord == 1 else "maximum", sizes, axis, None, keepdims, initial=0)


def _position_of_extreme(name: str, a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    """The first of the best, where a NaN is best."""
    array, type = _numbers(a)
    count = _count(array, axis)
    require(count > 0, f"ValueError: an empty array has no {name}")
    places = counter_type(count)

    def beats(new: Number, old: Number) -> Number:
        if not is_float(type):
            return new > old if name == "maximum" else new < old
        predicate = "cmpf ugt" if name == "maximum" else "cmpf ult"
        return comparison(predicate, type, new, old) & equal(old, old)

    # Short vectors are best walked in order, and long ones in whatever order is quickest.
    def position(vector: Array, in_order: bool) -> Number:
        def combine(left: list[Any], right: list[Any]) -> list[Any]:
            wins = beats(right[0], left[0])
            if not in_order:
                wins = wins | ((right[1] < left[1]) & negation(beats(left[0], right[0])))
            return [select(wins, new, old) for new, old in zip(right, left, strict=True)]

        neutral = identity(name, type), 0 if in_order else limits(places.dtype)[1]
        arrays = vector, nests.iota(vector.shape[0], places)
        _, place = nests.reduce(name, arrays, neutral, combine, commutative=not in_order)
        return bounded(convert(place, INT64), *ANY_SIZE)

    return _along(array, axis, keepdims, lambda x: position(x, in_order=bool(context().bodies)))


FUNCTIONS[np.argmin] = METHODS["argmin"] = functools.partial(_position_of_extreme, "minimum")
FUNCTIONS[np.argmax] = METHODS["argmax"] = functools.partial(_position_of_extreme, "maximum")


def along_rows(a: Any, axis: Any, function: Callable[[Array], Array]) -> Array:
    """Applies a function from vectors to vectors along an axis, or to all the elements."""
    array = as_array(a)
    if axis is None or not array.rank:
        return function(merged(array))
    number = array.axis_number(axis)
    result: Array = nests.elementwise(function, array.with_axes_last([number]), core=1)
    return result.with_axis_moved(array.rank - 1, number)


def running(name: str, a: Any, axis: Any = None, dtype: Any = None) -> Array:
    type = _accumulator(name, _numbers(a)[1], dtype)

    def scan(vector: Array) -> Array:
        arrays = [nests.converted(vector, type)]
        return nests.scan(name, arrays, [identity(name, type)], _operator(name))[0]

    return along_rows(a, axis, scan)


FUNCTIONS[np.cumsum] = METHODS["cumsum"] = functools.partial(running, "add")
FUNCTIONS[np.cumprod] = METHODS["cumprod"] = functools.partial(running, "multiply")


@implements((np.ufunc, "reduce"))
def _ufunc_reduce(
    function: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
) -> Any:
    return _reduction(function.__name__, array, axis, dtype, keepdims, initial)


@implements((np.ufunc, "accumulate"))
def _ufunc_accumulate(function: np.ufunc, array: Any, axis: Any = 0, dtype: Any = None) -> Any:
    return running(function.__name__, array, axis, dtype)


@implements((np.ufunc, "outer"))
def _ufunc_outer(function: np.ufunc, a: Any, b: Any, /) -> Any:
    left, right = as_array(a), as_array(b)
    for _ in range(right.rank):
        left = left.with_new_axis(left.rank)
    return FUNCTIONS[np.ufunc, "__call__"](function, left, right)


@implements((np.ufunc, "at"))
def _ufunc_at(function: np.ufunc, a: Any, indices: Any, b: Any) -> None:
    name, (array, type) = function.__name__, _numbers(a)
    given = operators.scalar_type(b := operators.numeric(b))

    def held(value: Number) -> Number:
        message = f"ValueError: {function.__name__}.at() got a value that {type.dtype} cannot hold"
        return checked(value, equal(convert(value, type), value), message)

    # NumPy converts each result, where this converts each operand.
    may_differ = is_float(given) or name not in (*_IDENTITIES, "subtract")
    if may_differ and not is_float(type) and not name.startswith("logical"):
        b = nests.elementwise(held, b)
    if name == "subtract":
        name, b = "add", operators.apply("negative", cast(b, type))
    indexing.update_at(array, indices, b, identity(name, type), _operator(name))


def _inner(a: Array, b: Array) -> Any:
    """Sums the products along the last axes, and broadcasts the others."""
    type = promote(_numbers(a)[1], _numbers(b)[1])
    message = "ValueError: a product needs axes of one length, not {} and {}"
    require(equal(a.shape[-1], b.shape[-1]), message, a.shape[-1], b.shape[-1])
    wide = _working(type)

    def of_vectors(row: Array, column: Array) -> Number:
        if context().in_kernel:
            column = column.sliced(0, 0, row.shape[0])
            terms = nests.elementwise(multiply, row, column)
        else:
            (terms,) = nests.map_rows("a product", [row, column], lambda x, y: [multiply(x, y)])
        return convert(_combined("add", terms, wide), type)

    def multiply(x: Number, y: Number) -> Number:
        return ufunc("multiply", convert(x, wide), convert(y, wide))

    return nests.elementwise(of_vectors, a, b, core=1)


@implements(np.matmul)
def matmul(x1: Any, x2: Any, /) -> Any:
    a, b = as_array(x1), as_array(x2)
    if not (a.rank and b.rank):
        fail("'@' needs arrays with at least one axis", ValueError)
    if b.rank == 1:
        return _inner(a, b)
    columns = b.with_axes_last([b.rank - 2])
    if a.rank == 1:
        return _inner(a, columns)
    return _inner(a.with_new_axis(a.rank - 1), columns.with_new_axis(b.rank - 2))


@implements(np.dot, method="dot")
def _dot(a: Any, b: Any) -> Any:
    left, right = as_array(a), as_array(b)
    if not (left.rank and right.rank):
        return operators.apply("multiply", decayed(left), decayed(right))
    for _ in range(right.rank - 1):
        left = left.with_new_axis(left.rank - 1)
    return _inner(left, right.with_axes_last([max(0, right.rank - 2)]))


@implements(np.outer)
def _outer(a: Any, b: Any) -> Any:
    return operators.apply("multiply", merged(as_array(a)).with_new_axis(1), merged(as_array(b)))
