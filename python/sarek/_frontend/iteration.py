"""Iterables. One of a fixed length is a tuple, and a loop over it is unrolled."""

from __future__ import annotations

import enum
import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from . import calls, objects, operators
from .arithmetic import count_steps, differs, equal, minimum
from .arrays import Array, decayed, product
from .checks import require
from .context import NotConstant, fail, writer
from .creation import shape_of
from .ir import Block
from .library import constant, implements
from .record_views import item_at
from .reshapes import unravel
from .scalars import Bounds, Number, Scalar, as_index, bounded, bounds_of, is_natural
from .values import Counted, Items, List, Range, describe, items_of
from .variants import for_each_case, not_none

MOST_UNROLLED = 256


class SoleIndex(Scalar):
    """`sk.index()` of a launch with one axis, which also serves as a tuple of one number."""


def fixed_items(value: Any) -> tuple[Any, ...] | None:
    if isinstance(value, SoleIndex):
        return (Scalar(value.value, value.type, value.bounds),)
    return items_of(value)


def iterate(value: Any) -> tuple[Any, ...] | Counted:
    value = not_none(value)
    if method := objects.special_method(value, "__iter__"):
        return iterate(calls.call(method, []))
    if (items := fixed_items(value)) is not None:
        return items
    if isinstance(value, Counted):
        return value
    if isinstance(value, Array) and value.rank:
        return Counted(value.shape[0], lambda index: item_at(value.at(index, check=False)))
    if isinstance(value, Range):
        bounds = range_bounds(value)
        return Counted(length(value), lambda k: bounded(value.start + k * value.step, *bounds))
    if isinstance(value, dict | str | frozenset | range | enum.EnumType):
        return tuple(value)
    fail(f"{describe(value)} is not iterable")


def range_bounds(numbers: Range) -> Bounds:
    start, stop, step = map(bounds_of, (numbers.start, numbers.stop, numbers.step))
    least = start[0] if step[0] >= 0 else min(start[0], stop[0] + 1)
    return least, max(start[1], stop[1] - 1)


def unrolled(value: Any) -> tuple[Any, ...]:
    """The items of an iterable whose length is a constant."""
    items = iterate(value)
    if isinstance(items, tuple):
        return items
    if isinstance(items.length, Scalar) or items.length > MOST_UNROLLED:
        fail(f"the length must be a constant here, and at most {MOST_UNROLLED}", NotConstant)
    keeps = items.keeps or (lambda _: True)
    return tuple(items.item(k) for k in range(items.length) if constant(keeps(k), "the condition"))


def unpacked(value: Any, count: int) -> tuple[Any, ...]:
    items = iterate(value)
    if isinstance(items, Counted) and not items.keeps:
        message = "ValueError: expected {} values to unpack, but got {}"
        require(equal(items.length, count), message, count, items.length)
        return tuple(map(items.item, range(count)))
    items = unrolled(items)
    if len(items) != count:
        fail(f"expected {count} values to unpack, but got {len(items)}")
    return items


def counted(value: Any) -> Counted:
    items = iterate(value)
    if isinstance(items, tuple):
        return Counted(len(items), lambda k: operators.get_item(items, k))
    if items.keeps:
        fail("a generator with a condition can only be looped over")
    return items


def filtered(
    items: Counted, keeps: Callable[[Any], Number], result: Callable[[Any], Any]
) -> Counted:
    """Makes an item once for both functions, since making it may write to an array."""
    tested: dict[Number, tuple[Block, Any]] = {}

    def test(k: Number) -> Number:
        tested[k] = writer().block, items.item(k)
        return keeps(tested[k][1])

    def item(k: Number) -> Any:
        block, made = tested.pop(k, (None, None))
        return result(made if block and writer().sees(block) else items.item(k))

    return Counted(items.length, item, test)


@implements(len)
def length(value: Any) -> Number:
    value = not_none(value)
    if method := objects.special_method(value, "__len__"):
        return calls.call(method, [])
    if isinstance(value, Range):
        return count_steps(value.start, value.stop, value.step)
    if isinstance(value, Counted):
        fail("an iterator has no len()")
    return for_each_case(value, lambda case: counted(case).length)


@implements(range)
def _range(first: Any, second: Any = None, step: Any = 1, /) -> Range:
    bounds = (0, first, step) if second is None else (first, second, step)
    start, stop, step = (as_index(decayed(not_none(x)), "the bound of a range") for x in bounds)
    require(differs(step, 0), "ValueError: the step of a range cannot be zero")
    step = 1 if step == 0 else bounded(step, 1, 2**63) if is_natural(step) else step
    return Range(start, stop, step)


@implements(zip)
def _zip(*iterables: Any, strict: bool = False) -> Any:
    all_items = [iterate(iterable) for iterable in iterables]
    lengths = [counted(items).length for items in all_items]
    for other in lengths[1:] if constant(strict, "strict") else ():
        message = "ValueError: zip() got iterables of lengths {} and {}"
        require(equal(lengths[0], other), message, lengths[0], other)
    count = functools.reduce(minimum, lengths) if lengths else 0
    if all(isinstance(items, tuple) for items in all_items) or (
        any(isinstance(items, tuple) for items in all_items) and not isinstance(count, Scalar)
    ):
        return Items(tuple(counted(items).item(k) for items in all_items) for k in range(count))
    return Counted(count, lambda k: tuple(counted(items).item(k) for items in all_items))


@implements(enumerate)
def _enumerate(iterable: Any, start: Any = 0) -> Any:
    items, first = iterate(iterable), as_index(start, "the start")
    if isinstance(items, tuple):
        return Items((first + place, item) for place, item in enumerate(items))
    return Counted(counted(items).length, lambda k: (first + k, items.item(k)))


@implements(reversed)
def _reversed(iterable: Any, /) -> Any:
    items = iterate(iterable)
    if isinstance(items, tuple):
        return Items(items[::-1])
    last = counted(items).length - 1
    return Counted(items.length, lambda k: items.item(bounded(last - k, 0, 2**63)))


@implements(map)
def _map(function: Any, *iterables: Any) -> Any:
    rows = _zip(*iterables)
    if isinstance(rows, tuple):
        return Items(calls.call(function, row) for row in rows)
    return Counted(rows.length, lambda k: calls.call(function, rows.item(k)))


@implements(filter)
def _filter(function: Any, iterable: Any, /) -> Counted:
    def keeps(item: Any) -> Number:
        return operators.truth(item if function is None else calls.call(function, [item]))

    return filtered(counted(iterable), keeps, lambda item: item)


@implements(itertools.product)
def _product(*iterables: Any) -> Counted:
    factors = list(map(counted, iterables))
    shape = tuple(factor.length for factor in factors)

    def item(k: Number) -> tuple[Any, ...]:
        return tuple(x.item(at) for x, at in zip(factors, unravel(k, shape), strict=True))

    return Counted(product(shape), item)


@implements(np.ndindex)
def _ndindex(*shape: Any) -> Counted:
    sizes = shape_of(shape[0] if len(shape) == 1 else shape)
    return Counted(product(sizes), lambda k: tuple(unravel(k, sizes)))


@implements(tuple)
def _tuple(iterable: Any = (), /) -> tuple[Any, ...]:
    return (*unrolled(iterable),)


@implements(list)
def _list(iterable: Any = (), /) -> List:
    return List(unrolled(iterable), writer().block)


@implements(iter)
def _iter(iterable: Any, /) -> Any:
    items = iterate(iterable)
    return Items(items) if isinstance(items, tuple) else items
