"""NumPy's functions that choose, move and count elements."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._types import INT, ScalarType
from . import indexing, nests, operators, reductions
from .arithmetic import comparison, equal, maximum, minimum, select, ufunc
from .arrays import Array, decayed, product
from .broadcasting import broadcast_to
from .checks import counter_type, guess, may_guess, require
from .context import fail
from .creation import all_as_arrays, as_array, concatenate, copy, element_for, shape_of, sizes_of
from .library import constant, implements
from .reshapes import frozen, is_contiguous, merged, reshape
from .scalars import (
    ANY_SIZE,
    BOOL_,
    INT32,
    INT64,
    Number,
    as_index,
    bounded,
    convert,
    fits,
    is_float,
    is_natural,
    is_number,
    limits,
    promote,
    strong,
    type_of,
)
from .values import describe, items_of
from .writes import assign

implements(np.shape)(lambda a: as_array(a).shape)
implements(np.ndim)(lambda a: as_array(a).rank)
implements(np.size)(lambda a: as_array(a).size)


@implements(np.reshape)
def _reshape(a: Any, shape: Any) -> Array:
    array, sizes = as_array(a), list(sizes_of(shape))
    unknown = [place for place, size in enumerate(sizes) if not is_natural(size)]
    message = "ValueError: cannot reshape an array of {} elements into this shape"
    known = product(
        [
            abs(size) if place not in unknown else select(size < 0, 1, size)
            for place, size in enumerate(sizes)
        ]
    )
    missing = sum(convert(sizes[place] < 0, type_of(0)) for place in unknown)
    require(equal(missing, 0) | (equal(missing, 1) & (known > 0)), message, array.size)
    for place in unknown:
        inferred = array.size if known == 1 else array.size // maximum(known, 1)
        sizes[place] = bounded(select(sizes[place] < 0, inferred, sizes[place]), *ANY_SIZE)
    require(equal(product(sizes), array.size), message, array.size)
    return reshape(array, tuple(sizes))


@implements(method="reshape")
def _reshape_method(a: Any, *shape: Any) -> Array:
    return _reshape(a, shape[0] if len(shape) == 1 else shape)


@implements(np.ravel, method="ravel")
def _ravel(a: Any) -> Array:
    array = as_array(a)
    return reshape(array, (array.size,)) if is_contiguous(array) else frozen(merged(array), array)


@implements(method="flatten")
def _flatten(a: Any) -> Any:
    return copy(merged(as_array(a)))


@implements(np.transpose)
def _transpose(a: Any, axes: Any = None) -> Array:
    array = as_array(a)
    given = range(array.rank)[::-1] if axes is None else items_of(axes) or (axes,)
    order = [array.axis_number(axis) for axis in given]
    if sorted(order) != list(range(array.rank)):
        fail(f"these axes do not match {describe(array)}", ValueError)
    return array.with_axes(order)


@implements(method="transpose")
def _transpose_method(a: Any, *axes: Any) -> Array:
    return _transpose(a, axes[0] if len(axes) == 1 else axes or None)


@implements(np.swapaxes, method="swapaxes")
def _swapaxes(a: Any, axis1: Any, axis2: Any) -> Array:
    array = as_array(a)
    one, other = array.axis_number(axis1), array.axis_number(axis2)
    return array.with_axes([{one: other, other: one}.get(n, n) for n in range(array.rank)])


@implements(np.moveaxis)
def _moveaxis(a: Any, source: Any, destination: Any) -> Array:
    array = as_array(a)
    return array.with_axis_moved(array.axis_number(source), array.axis_number(destination))


@implements(np.expand_dims)
def _expand_dims(a: Any, axis: Any) -> Array:
    array = as_array(a)
    for number in array.axis_numbers(axis, extra=len(items_of(axis) or [axis])):
        array = array.with_new_axis(number)
    return array


@implements(np.squeeze, method="squeeze")
def _squeeze(a: Any, axis: Any) -> Array:
    array = as_array(a)
    size = array.shape[number := array.axis_number(axis)]
    require(equal(size, 1), "ValueError: cannot squeeze an axis of length {}", size)
    return array.with_axes([number], keep=False)


@implements(np.broadcast_to)
def _broadcast_to(array: Any, shape: Any) -> Array:
    source = as_array(array)
    return frozen(broadcast_to(source, shape_of(shape)), source)


@implements(np.flip)
def _flip(m: Any, axis: Any = None) -> Array:
    array = as_array(m)
    for number in array.axis_numbers(axis):
        array = array.sliced(number, array.shape[number] - 1, array.shape[number], -1)
    return array


def _rows_at(array: Array, axis: int, count: Number, place: Any) -> Array:
    """The array whose row `k` along an axis is row `place(k)` of this one."""

    def element(*at: Number) -> Any:
        return array.get(*at[:axis], place(at[axis]), *at[axis + 1 :], check=False)

    return nests.tabulate((*array.shape[:axis], count, *array.shape[axis + 1 :]), element, [array])


@implements(np.roll)
def _roll(a: Any, shift: Any, axis: Any = None) -> Array:
    array = as_array(a)
    if axis is None:
        return reshape(_roll(merged(array), shift, 0), array.shape)
    if axes := items_of(axis):
        for by, each in zip(items_of(shift) or [shift] * len(axes), axes, strict=True):
            array = _roll(array, by, each)
        return array
    size = array.shape[number := array.axis_number(axis)]
    by = as_index(decayed(shift), "the shift") % maximum(size, 1)
    return _rows_at(array, number, size, lambda k: select(k < by, k - by + size, k - by))


@implements(np.take, method="take")
def _take(a: Any, indices: Any, axis: Any = None) -> Any:
    array, axis = (merged(as_array(a)), 0) if axis is None else (as_array(a), axis)
    if isinstance(indices := operators.numeric(indices), Array) and indices.element == BOOL_:
        indices = nests.converted(indices, INT64)
    return copy(indexing.get_item(array, (*[slice(None)] * array.axis_number(axis), indices)))


@implements(np.diff)
def _diff(a: Any, n: Any = 1, axis: Any = -1) -> Any:
    array = as_array(a)
    if constant(n, "the order of diff()") < 0:
        fail(f"the order of diff() cannot be {n}", ValueError)
    name = "not_equal" if array.element == BOOL_ else "subtract"
    for _ in range(n):
        count = maximum(array.shape[number := array.axis_number(axis)] - 1, 0)
        array = operators.apply(name, *(array.sliced(number, start, count) for start in (1, 0)))
    return array


@implements(np.hstack)
def _hstack(tup: Any) -> Array:
    arrays = [x if x.rank else x.with_new_axis(0) for x in all_as_arrays(tup)]
    return concatenate(arrays, int(arrays[0].rank > 1))


@implements(np.vstack)
def _vstack(tup: Any) -> Array:
    arrays = all_as_arrays(tup)
    return concatenate([x if x.rank > 1 else merged(x).with_new_axis(0) for x in arrays])


@implements(method="fill")
def _fill(a: Array, value: Any) -> None:
    assign(a, value)


@implements(np.where)
def _where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    if x is None and y is None:
        return _nonzero(condition)
    condition, *choices = map(operators.numeric, (condition, x, y))
    type = strong(promote(*map(operators.scalar_type, choices)))

    def choose(test: Number, a: Number, b: Number) -> Number:
        return select(operators.truth(test), convert(a, type), convert(b, type))

    return nests.elementwise(choose, condition, *choices)


@implements(np.nonzero, method="nonzero")
def _nonzero(a: Any) -> tuple[Array, ...]:
    mask = operators.apply("not_equal", a, 0)
    if not isinstance(mask, Array):
        fail("nonzero() needs an array with at least one axis", ValueError)
    return tuple(indexing.nonzero(mask))


@implements(np.flatnonzero)
def _flatnonzero(a: Any) -> Array:
    return _nonzero(merged(as_array(a)))[0]


@implements(np.clip, method="clip")
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    result = operators.numeric(a)
    own = operators.scalar_type(result)
    for name, limit in ("maximum", a_min), ("maximum", min), ("minimum", a_max), ("minimum", max):
        if limit is None:
            continue
        # A Python integer that lies beyond the type, on its own side, clips nothing.
        if is_number(limit) and type_of(limit) == type_of(0) and own.dtype.kind in "iu":
            least, greatest = limits(own.dtype)
            if own.dtype.itemsize < 8 or name == "maximum":
                limit = maximum(limit, least) if name == "maximum" else minimum(limit, greatest)
        result = operators.apply(name, result, limit)
    return copy(result) if result is a else result


@implements(np.round, np.around, method="round")
def _round(a: Any, decimals: int = 0) -> Any:
    digits = constant(as_index(decimals, "decimals"), "decimals")
    scale = 10.0 ** abs(digits)

    def rounded(x: Number) -> Number:
        type = strong(type_of(x))
        if type.dtype.kind == "b":
            return ufunc("rint", x)
        if digits >= 0 and not is_float(type):
            return convert(x, type)
        there, back = ("multiply", "divide") if digits > 0 else ("divide", "multiply")
        whole = ufunc("rint", ufunc(there, x, scale) if digits else x)
        return convert(ufunc(back, whole, scale) if digits else whole, type)

    return nests.elementwise(rounded, operators.numeric(a))


def _sort_rows(a: Any, axis: Any, gives_places: bool) -> Array:
    def of_vector(vector: Array) -> Array:
        places = [nests.iota(vector.shape[0], INT64)] if gives_places else []
        return nests.sort([vector, *places])[-1]

    return reductions.along_rows(a, axis, of_vector)


@implements(np.sort)
def _sorted(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Array:
    return _sort_rows(a, axis, gives_places=False)


@implements(method="sort")
def _sort(a: Array, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> None:
    assign(a, _sorted(a, a.axis_number(axis)))


@implements(np.argsort, method="argsort")
def _argsort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Array:
    return _sort_rows(a, axis, gives_places=True)


def _integers(value: Any, what: str) -> Array:
    array = as_array(value)
    if array.rank != 1 or not isinstance(array.element, ScalarType) or is_float(array.element):
        fail(f"{what} must be a 1-D array of integers, not {describe(array)}")
    # Narrow integers are quicker to compare.
    is_narrow = fits(limits(array.element.dtype), INT32.dtype)
    return nests.converted(array, INT32 if is_narrow else INT64)


def _add(left: list[Any], right: list[Any]) -> list[Any]:
    return [left[0] + right[0]]


def _tally(bins: Number, keys: Array, weights: Array) -> Array:
    zeros = nests.full((bins,), 0, weights.element)
    return nests.hist("bincount", [zeros], [keys], [weights], [0], _add)[0]


def _binned(keys: Array, fewest: Number) -> tuple[Array, Number]:
    """The keys and the number of bins. A `minlength` is nearly always enough, and spares a pass."""

    def inside(key: Number) -> Number:
        guess(comparison("cmpi ult", INT, as_index(key), fewest))
        return key

    if fewest != 0 and may_guess():
        return nests.elementwise(inside, keys), fewest
    least = reductions.extreme("minimum", keys, initial=0)
    greatest = reductions.extreme("maximum", keys, initial=-1)
    require(least >= 0, "ValueError: bincount() got the negative element {}", least)
    return keys, maximum(as_index(greatest) + 1, fewest)


@implements(np.bincount)
def _bincount(x: Any, /, weights: Any = None, minlength: Any = 0) -> Array:
    keys, bins = _binned(_integers(x, "the argument of bincount()"), shape_of(minlength)[0])
    if weights is None:
        ones = nests.full(keys.shape, 1, counter_type(keys.shape[0]))
        return nests.converted(_tally(bins, keys, ones), INT64)
    return _tally(bins, keys, as_array(weights, element_for(None)))


@implements(np.repeat, method="repeat")
def _repeat(a: Any, repeats: Any, axis: Any = None) -> Array:
    array, axis = (merged(as_array(a)), 0) if axis is None else (as_array(a), axis)
    size = array.shape[number := array.axis_number(axis)]
    if is_number(repeats := decayed(repeats)):
        (times,) = shape_of(repeats)
        return _rows_at(array, number, product([size, times]), lambda k: k // maximum(times, 1))
    counts = broadcast_to(_integers(repeats, "repeats"), (size,))
    least = reductions.extreme("minimum", counts, initial=0)
    require(least >= 0, "ValueError: repeats may not be negative, as {} is", least)
    (length,) = shape_of(reductions.total(counts))
    # An element comes from the row after all those that have ended.
    ended = _tally(length, reductions.running("add", counts), nests.full((size,), 1, INT64))
    rows = array.with_axis_moved(number, 0)
    result: Array = nests.elementwise(
        lambda k: rows.get(as_index(k)), reductions.running("add", ended)
    )
    return result.with_axis_moved(0, number)
