"""NumPy's functions that make arrays."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from .. import _creation
from .._types import INT, Element, RecordType, ScalarType, VariantType, dtype_of, element_of
from . import nests
from .arithmetic import adopt, count_steps, equal, maximum, operate, select, ufunc
from .arrays import Array, Shape, decayed, new_array
from .broadcasting import broadcast_to
from .checks import require
from .context import context, fail, pure
from .elements import common_element, element_type, parts_of, type_text
from .forms import widen
from .ir import names
from .library import METHODS, constant, implements
from .reshapes import frozen, is_contiguous, merged
from .scalars import (
    ANY_SIZE,
    INT64,
    Number,
    as_index,
    bounded,
    convert,
    is_float,
    is_number,
    ssa,
    strong,
    type_of,
    weak_float,
)
from .values import Counted, Range, Record, describe, items_of
from .variants import not_none
from .writes import allocate, assign


def element_for(dtype: Any) -> Element:
    if dtype is None:
        return strong(weak_float())
    try:
        return element_of(dtype)
    except (TypeError, NameError) as error:
        fail(f"{describe(dtype)} is not an element type: {error}")


implements(_creation.dtype)(lambda description: dtype_of(element_for(description)))


def sizes_of(shape: Any) -> Shape:
    sizes = items_of(shape)
    return tuple(as_index(decayed(x), "a size") for x in ((shape,) if sizes is None else sizes))


def shape_of(shape: Any) -> Shape:
    for size in (sizes := sizes_of(shape)):
        require(size >= 0, "ValueError: negative dimensions are not allowed, such as {}", size)
    return tuple(max(n, 0) if isinstance(n, int) else bounded(n, *ANY_SIZE) for n in sizes)


def as_array(value: Any, element: Element | None = None) -> Array:
    """An array as it is, or a new one from nested sequences."""
    value = not_none(value)
    if isinstance(value, Array):
        return nests.converted(value, element or value.element)
    if isinstance(value, Range):
        return nests.converted(_arange(value.start, value.stop, value.step), element or INT64)
    if isinstance(value, Counted) and context().in_kernel:
        return as_array([value.item(k) for k in _kept_places(value)], element)
    if isinstance(value, Counted):

        def item(k: Number) -> Any:
            return _nested(value.item(k), element)

        if value.keeps:
            (kept,) = nests.filter_rows("a comprehension", [nests.iota(value.length)], value.keeps)
            made: Array = nests.elementwise(item, kept)
        else:
            made = nests.tabulate((value.length,), item)
        return nests.converted(made, element or made.element)
    if not _is_sequence(value, element):
        element = element or element_type(value)
        return full_of((), value, element)
    items = [decayed(_nested(item, element)) for item in value]
    if not any(isinstance(item, Array) for item in items):
        return _listed(
            items, element or (common_element(tuple(items)) if items else element_for(None))
        )
    return stack(items)


def _kept_places(items: Counted) -> list[int]:
    places = range(constant(items.length, "a size in a kernel"))
    return [k for k in places if not items.keeps or constant(items.keeps(k), "the condition")]


def _is_sequence(value: Any, element: Element | None) -> bool:
    """A tuple is one element, if elements are records."""
    is_record = element is not None and not isinstance(element, ScalarType)
    return isinstance(value, list | Range | Counted) or (isinstance(value, tuple) and not is_record)


def _nested(item: Any, element: Element | None) -> Any:
    return (
        as_array(item, element) if isinstance(item, Array) or _is_sequence(item, element) else item
    )


def _listed(items: list[Any], element: Element) -> Array:
    if items and not context().in_kernel:
        return nests.from_elements(items, element)
    result = _empty(len(items), element)
    for place, item in enumerate(items):
        result.at(place).put(item)
    return result


def _empty(shape: Any, element: Element) -> Array:
    sizes = shape_of(shape)
    if context().in_kernel:
        return allocate(
            "memref.alloca()", [constant(n, "a size in a kernel") for n in sizes], element
        )
    type = f"tensor<{'?x' * len(sizes)}{type_text(element)}>"
    return new_array(pure(f"tensor.empty({names(map(ssa, sizes))}) : {type}", type), element, sizes)


def full_of(shape: Any, value: Any, element: Element) -> Array:
    if context().in_kernel:
        assign(result := _empty(shape, element), value)
        return result
    if isinstance(value := decayed(value), Array):
        return nests.copy(nests.converted(broadcast_to(value, shape_of(shape)), element))
    return nests.full(shape_of(shape), value, element)


def filled_with(number: int, element: Element) -> Any:
    """An element whose numbers are all this one."""
    if isinstance(element, ScalarType):
        return convert(number, element)
    if isinstance(element, VariantType):
        return filled_with(number, element.cases[0])
    parts = tuple(filled_with(number, part) for part in parts_of(element))
    if isinstance(element, RecordType):
        return Record(
            element.cls, {name: x for (name, _), x in zip(element.fields, parts, strict=True)}
        )
    return parts or None


@implements(np.empty, _creation.empty)
def empty(shape: Any, dtype: Any = None) -> Array:
    return _empty(shape, element_for(dtype))


@implements(np.zeros, _creation.zeros)
def zeros(shape: Any, dtype: Any = None) -> Array:
    return full_of(shape, filled_with(0, element_for(dtype)), element_for(dtype))


@implements(np.ones)
def _ones(shape: Any, dtype: Any = None) -> Array:
    return full_of(shape, filled_with(1, element_for(dtype)), element_for(dtype))


@implements(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Array:
    element = None if dtype is None else element_for(dtype)
    value = _nested(fill_value, element)
    own = value.element if isinstance(value, Array) else None
    return full_of(shape, value, element or own or element_type(value))


def _like(prototype: Any, dtype: Any, shape: Any) -> tuple[Any, Element]:
    array = as_array(prototype)
    return array.shape if shape is None else shape, array.element if dtype is None else element_for(
        dtype
    )


@implements(np.empty_like)
def _empty_like(prototype: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    return _empty(*_like(prototype, dtype, shape))


@implements(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    shape, element = _like(a, dtype, shape)
    return full_of(shape, _nested(fill_value, element), element)


@implements(np.zeros_like)
def _zeros_like(a: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    return _full_like(a, filled_with(0, _like(a, dtype, shape)[1]), dtype, shape=shape)


@implements(np.ones_like)
def _ones_like(a: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    return _full_like(a, filled_with(1, _like(a, dtype, shape)[1]), dtype, shape=shape)


@implements(np.asarray, np.asanyarray)
def _asarray(a: Any, dtype: Any = None) -> Array:
    return as_array(a, None if dtype is None else element_for(dtype))


@implements(np.array, _creation.array)
def _array(object: Any, dtype: Any = None, *, copy: Any = True) -> Array:
    array = _asarray(object, dtype)
    if constant(copy, "copy") is False and array is not object:
        fail("this array cannot be made without a copy", ValueError)
    return METHODS["copy"](array) if copy and array is object else array


@implements(np.ascontiguousarray)
def _ascontiguousarray(a: Any, dtype: Any = None) -> Array:
    array = _asarray(a, dtype)
    if not array.rank:
        return array.with_new_axis(0)
    return array if is_contiguous(array) else frozen(array, array)


@implements(np.copy, method="copy")
def copy(a: Any) -> Any:
    if not isinstance(a, Array):
        return as_array(a) if _is_sequence(a, None) else a
    return full_of(a.shape, a, a.element) if context().in_kernel else nests.copy(a)


def cast(value: Any, element: Element) -> Any:
    """`np.float32(value)` and its like."""
    value = decayed(not_none(value))
    if isinstance(value, str) and isinstance(element, ScalarType):
        return element.dtype.type(value)
    if is_number(value) and isinstance(element, ScalarType):
        return adopt(value, element)
    return as_array(value, element)


@implements(np.astype, method="astype")
def _astype(x: Any, dtype: Any, *, copy: bool = True) -> Any:
    element = element_for(dtype)
    if is_number(x) and isinstance(element, ScalarType):
        return convert(x, element)
    result = cast(x, element) if constant(copy, "copy") else as_array(x, element)
    return nests.copy(result) if copy and result is not_none(x) else result


@implements(np.arange)
def _arange(start: Any = 0, stop: Any = None, step: Any = 1, dtype: Any = None) -> Array:
    start, stop = (0, start) if stop is None else (start, stop)
    bounds = start, stop, step = tuple(map(decayed, (start, stop, step)))
    if not all(map(is_number, bounds)):
        fail(f"arange() takes numbers, not {describe(bounds)}")
    require(operate("not_equal", step, 0), "ZeroDivisionError: the step of arange() is zero")
    is_real = any(is_float(type_of(bound)) for bound in bounds)
    type: Any = element_for(dtype) if dtype is not None or is_real else INT64
    if is_real:
        start, stop, step = (convert(bound, weak_float()) for bound in bounds)
        span = operate("divide", stop - start, step)
        require(abs(span) < math.inf, "ValueError: arange() cannot compute its length")
        count = maximum(convert(ufunc("ceil", span), INT), 0)
    else:
        start, stop, step = map(as_index, bounds)
        count = count_steps(start, stop, step or 1 if isinstance(step, int) else step)
    first = convert(start, type)
    delta = ufunc("subtract", convert(start + step, type), first)
    return nests.tabulate((count,), lambda k: operate("add", first, convert(k, type) * delta))


@implements(np.linspace)
def _linspace(
    start: Any, stop: Any, num: Any = 50, endpoint: bool = True, *, dtype: Any = None
) -> Array:
    (count,), has_end = shape_of(num), constant(endpoint, "endpoint")
    start, stop = (ufunc("multiply", decayed(end), 1.0) for end in (start, stop))
    step = operate("divide", operate("subtract", stop, start), maximum(count - has_end, 1))

    def point(k: Number) -> Number:
        return select(equal(k, count - 1) & (count > 1) & has_end, stop, k * step + start)

    points = nests.tabulate((count,), point)
    if dtype is not None and np.dtype(dtype).kind in "iu":
        points = nests.elementwise(lambda x: ufunc("floor", x), points)
    return _asarray(points, dtype)


@implements(np.eye)
def _eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Array:
    type: Any = element_for(dtype)
    shape = shape_of((N, N if M is None else M))
    return nests.tabulate(shape, lambda i, j: convert(equal(i + as_index(k), j), type))


@implements(np.identity)
def _identity(n: Any, dtype: Any = None) -> Array:
    return _eye(n, dtype=dtype)


def all_as_arrays(arrays: Any) -> list[Array]:
    message = f"expected a tuple or list of arrays, but got {describe(arrays)}"
    return [as_array(item) for item in items_of(arrays) or fail(message)]


@implements(np.concatenate)
def concatenate(arrays: Any, axis: Any = 0) -> Array:
    if isinstance(arrays, Array | Counted):
        rows = as_array(arrays)
        if axis is None:
            return nests.copy(merged(rows))
        number = rows.with_axes([0], keep=False).axis_number(axis)
        joined = merged(rows.with_axis_moved(number + 1, 1), 2)
        return nests.copy(joined.with_axis_moved(0, number))
    parts = all_as_arrays(arrays)
    if axis is None:
        parts, axis = [merged(part) for part in parts], 0
    first, number = parts[0], parts[0].axis_number(axis)
    for part in parts[1:]:
        if part.rank != first.rank:
            fail(f"cannot join {describe(first)} and {describe(part)}", ValueError)
        for place, sizes in enumerate(zip(first.shape, part.shape, strict=True)):
            message = f"ValueError: cannot join arrays of lengths {{}} and {{}} along axis {place}"
            require(place == number or equal(*sizes), message, *sizes)
    element = functools.reduce(widen, (part.element for part in parts))
    shape = list(first.shape)
    shape[number] = bounded(sum(part.shape[number] for part in parts), *ANY_SIZE)
    return nests.concatenate(
        [nests.converted(part, element) for part in parts], number, tuple(shape)
    )


@implements(np.stack)
def stack(arrays: Any, axis: Any = 0) -> Array:
    if isinstance(arrays, Array | Counted):
        rows = as_array(arrays)
        return nests.copy(rows.with_axis_moved(0, rows.axis_number(axis)))
    parts = all_as_arrays(arrays)
    return concatenate([x.with_new_axis(x.axis_number(axis, extra=1)) for x in parts], axis)
