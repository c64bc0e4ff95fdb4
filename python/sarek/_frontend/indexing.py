"""`array[key]` and `array[key] = value`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._types import INT, ScalarType
from . import nests
from .arithmetic import count_steps, differs, equal, integer_op, maximum, minimum, select
from .arrays import Array, Shape, decayed, product
from .broadcasting import broadcast, broadcast_to
from .checks import checked_index, counter_type, guess, may_guess, require
from .context import context, fail, writer
from .control import branch
from .creation import as_array
from .elements import pack, unpack
from .nests import elementwise, iota
from .record_views import item_at
from .reshapes import merged, unravel
from .scalars import (
    ANY_SIZE,
    BOOL_,
    INT64,
    Number,
    Scalar,
    as_index,
    bounded,
    is_natural,
    is_number,
    type_of,
)
from .storage import Buffer, Tensor
from .values import Range, describe
from .writes import assign, buffer_like, write_each

_SPARSE = 8
"""Writes to fewer than one place in so many cost less than a pass over the array."""


def from_end(index: Any, size: Number) -> Number:
    """Counts a negative index from the end. One that is too negative stays, for its error."""
    index = as_index(index)
    if is_natural(index):
        return index
    if not isinstance(index, Scalar) and not isinstance(size, Scalar):
        return index + size if index + size >= 0 else index
    return select(index < 0, integer_op("arith.minui", INT, index + size, index), index)


def _are_offsets(key: slice) -> bool:
    """Whether this is one of many slices whose bounds are data, like the rows of a sparse matrix.

    Such bounds are nearly always in order, and clamping them costs as much as a short row does.
    """
    now = context()
    return now.body is not None and all(
        isinstance(x, Scalar) and not x.type.weak and x.value.block is not writer().prologue
        for x in (key.start, key.stop)
    )


def _resolve_slice(key: slice, size: Number) -> tuple[Number, Number, Number]:
    """The start, length and step."""
    start, stop, step = (
        None if bound is None else as_index(decayed(bound), "the bound of a slice")
        for bound in (key.start, key.stop, key.step)
    )
    step = 1 if step is None else step
    # In this form, the sizes of x[1:] and x[:-1] are the same value.
    head, tail = 0 if start is None else start, 0 if stop is None else stop
    is_fixed = step == 1 and isinstance(head, int) and isinstance(tail, int)
    if is_fixed and head >= 0 and (stop is None or tail < 0):
        return head, maximum(size - min(head - tail, ANY_SIZE[1]), 0), 1
    if step == 1 and _are_offsets(key) and may_guess():
        guess((head >= 0) & (head <= tail) & (tail <= size))
        return bounded(head, *ANY_SIZE), bounded(tail - head, *ANY_SIZE), 1
    require(differs(step, 0), "ValueError: slice step cannot be zero")
    step = 1 if step == 0 else step
    least, greatest = select(step < 0, -1, 0), select(step < 0, size - 1, size)

    def clamped(bound: Number, default: Number) -> Number:
        if bound is None:
            return default
        return select(bound < 0, maximum(bound + size, least), minimum(bound, greatest))

    start = clamped(start, select(step < 0, greatest, least))
    stop = clamped(stop, select(step < 0, least, greatest))
    return start, count_steps(start, stop, step), step


@dataclass
class _Selection:
    """What a key picks: `view[indices]`, with the axes of the indices then moved to `position`."""

    view: Array
    indices: list[Array]
    position: int

    @property
    def mask(self) -> Array | None:
        """The only index, if it is an array of booleans."""
        return self.indices[0] if len(self.indices) == 1 and _is_mask(self.indices[0]) else None

    def integer_indices(self) -> list[Array]:
        return [
            x for index in self.indices for x in (nonzero(index) if _is_mask(index) else [index])
        ]

    def order(self, count: int, rank: int) -> list[int]:
        """The axes of the result, given those of `view[indices]`, which start with `count`."""
        before = count + self.position
        return [*range(count, before), *range(count), *range(before, rank)]


def _is_mask(item: Any) -> bool:
    return isinstance(item, Array) and item.element == BOOL_


def _width(item: Any) -> int:
    """The number of axes that an item of a key uses up."""
    return 0 if item is None or item is ... else item.rank if _is_mask(item) else 1


def _key_items(array: Array, key: Any) -> list[Any]:
    items = [decayed(item) for item in (key if isinstance(key, tuple) else (key,))]
    items = [
        as_array(x, None if x else INT64) if isinstance(x, tuple | list | Range) else x
        for x in items
    ]
    for item in items:
        type = item.element if isinstance(item, Array) else is_number(item) and type_of(item)
        is_whole = isinstance(type, ScalarType) and type.dtype.kind in "iu"
        if not (
            is_whole or _is_mask(item) or item is None or item is ... or isinstance(item, slice)
        ):
            fail(f"{describe(item)} cannot index an array")
    if sum(map(_width, items)) > array.rank:
        fail(f"too many indices for {describe(array)}", IndexError)
    if sum(item is ... for item in items) > 1:
        fail("an index can have only one ellipsis", IndexError)
    return items


def _select(array: Array, items: list[Any]) -> _Selection:
    if len(items) == array.rank and all(map(is_number, items)):
        return _Selection(array.at(*map(from_end, items, array.shape)), [], 0)
    view, number = array, 0
    indices: list[Array] = []
    indexed: list[int] = []
    places: list[tuple[int, int]] = []
    for place, item in enumerate(items):
        if is_number(item) or isinstance(item, Array):
            places.append((place, number))
        if item is None:
            view, number = view.with_new_axis(number), number + 1
        elif item is ...:
            number += array.rank - sum(map(_width, items))
        elif isinstance(item, slice):
            view = view.sliced(number, *_resolve_slice(item, view.shape[number]))
            number += 1
        elif isinstance(item, Array):
            if _is_mask(item):
                for own, size in zip(item.shape, view.shape[number:], strict=False):
                    message = "IndexError: a mask of length {} does not match an axis of length {}"
                    require(equal(own, size), message, own, size)
            indices.append(item)
            indexed += range(number, number + _width(item))
            number += _width(item)
        else:
            view = view.with_axis_moved(number, 0).at(
                _inside(item, view.shape[number]), check=False
            )
    are_adjacent = bool(indices) and places[-1][0] - places[0][0] == len(places) - 1
    others = [number for number in range(view.rank) if number not in indexed]
    return _Selection(
        view.with_axes(indexed + others), indices, places[0][1] if are_adjacent else 0
    )


def _inside(index: Number, size: Number) -> Number:
    return checked_index(from_end(index, size), size)


def nonzero(mask: Array) -> list[Array]:
    flat = merged(mask)
    places = nests.filter_rows("a mask", [iota(flat.shape[0], INT64), flat], lambda _, keep: keep)[
        0
    ]
    if mask.rank == 1:
        return [places]
    return nests.map_rows("a mask", [places], lambda place: unravel(as_index(place), mask.shape))


def named_field(array: Array, name: str) -> Array:
    return array.field(name) or fail(f"{describe(array)} has no field '{name}'")


def place_of(array: Array, key: Any) -> Array:
    """The view, perhaps of one element, for a key with no arrays in it."""
    if isinstance(key, str):
        return named_field(array, key)
    selection = _select(array, _key_items(array, key))
    if selection.indices:
        fail("indexing with an array makes a copy, so a write to it would be lost")
    return selection.view


def get_item(array: Array, key: Any) -> Any:
    if isinstance(key, str):
        return named_field(array, key)
    items = _key_items(array, key)
    selection = _select(array, items)
    view = selection.view
    if not selection.indices:
        return view if any(item is ... for item in items) else item_at(view)
    if mask := selection.mask:
        arrays, count = [merged(view, mask.rank), merged(mask)], 1
        result = nests.filter_rows("a mask", arrays, lambda _, keep: keep)[0]
    else:
        indices = selection.integer_indices()
        count = max(index.rank for index in indices)
        result = _gathered(view, indices)
    return result.with_axes(selection.order(count, result.rank))


def _gathered(view: Array, indices: list[Array]) -> Array:
    def row(*at: Number) -> Any:
        return view.get(*map(from_end, at, view.shape))

    if not context().in_kernel:
        result: Array = elementwise(row, *indices)
        return result
    shape, indices = broadcast(indices)

    def element(*at: Number) -> Any:
        found = row(*(index.get(*at[: len(shape)], check=False) for index in indices))
        return found.get(*at[len(shape) :], check=False) if isinstance(found, Array) else found

    return nests.tabulate((*shape, *view.shape[len(indices) :]), element, [view, *indices])


def set_item(array: Array, key: Any, value: Any) -> None:
    if isinstance(key, str):
        selection = _Selection(named_field(array, key), [], 0)
    else:
        selection = _select(array, _key_items(array, key))
    view, value = selection.view, decayed(value)
    is_element = isinstance(value, tuple) and not isinstance(view.element, ScalarType)
    if isinstance(value, tuple | list | Range) and not is_element:
        value = as_array(value, view.element)
    if not selection.indices:
        return assign(view, value)
    if not isinstance(value, Array):
        value = unpack(pack(value, view.element), view.element)
        if (mask := selection.mask) and isinstance(view.element, ScalarType):
            while mask.rank < view.rank:
                mask = mask.with_new_axis(mask.rank)
            return assign(view, elementwise(lambda m, old: select(m, value, old), mask, view))

    indices, values = _scattered(selection, value)
    order_matters = isinstance(value, Array) and not all(map(_is_mask, selection.indices))

    def at_once(at: list[Array]) -> None:
        first = _last_of_duplicates(at, view.shape) if order_matters else at[0]
        assign(view, nests.scatter([view], [first, *at[1:]], [values])[0])

    _write_places(view, indices, values, lambda _, new: new, at_once, order_matters)


def _scattered(selection: _Selection, value: Any) -> tuple[list[Array], Array]:
    """A vector of indices for each indexed axis, and the element or the row for each place."""
    nests.refuse_in_kernel()
    view = selection.view
    shape, indices = broadcast(selection.integer_indices())
    at = list(map(merged, indices))
    rows = view.shape[len(at) :]
    if not isinstance(value, Array):
        return at, nests.full((product(shape), *rows), value, view.element)
    order = selection.order(len(shape), len(shape) + len(rows))
    value = broadcast_to(value, tuple((*shape, *rows)[number] for number in order))
    return at, merged(value.with_axes([order.index(n) for n in range(value.rank)]), len(shape))


def update_at(array: Array, key: Any, value: Any, neutral: Any, operator: nests.Operator) -> None:
    """`ufunc.at`, in which every one of duplicate indices counts."""
    selection = _select(array, _key_items(array, key))
    view = selection.view
    if not selection.indices:
        return assign(view, elementwise(lambda a, b: operator([a], [b])[0], view, value))
    indices, values = _scattered(selection, decayed(value))

    def at_once(at: list[Array]) -> None:
        rows = view.shape[len(at) :]
        neutrals = [nests.full(rows, neutral, view.element) if rows else neutral]
        assign(view, nests.hist("ufunc.at", [view], at, [values], neutrals, operator)[0])

    _write_places(view, indices, values, lambda old, new: operator([old], [new])[0], at_once)


def _write_places(
    view: Array,
    indices: list[Array],
    values: Array,
    combine: Callable[[Any, Any], Any],
    at_once: Callable[[list[Array]], None],
    order_matters: bool = False,
) -> None:
    """Calls `at_once` with checked indices, unless a loop on the CPU is quicker.

    The parallel ops take two more passes to keep an order, and copy all of a buffer twice.
    """

    def in_parallel() -> None:
        pairs = zip(indices, view.shape, strict=False)
        at_once([elementwise(_inside, index, size) for index, size in pairs])

    def in_sequence(target: Array = view) -> None:
        *at, new = map(_snapshot, (*indices, nests.converted(values, view.element)))

        def write(k: Number, *within: Number) -> None:
            place = map(_inside, (index.get(k, check=False) for index in at), view.shape)
            element = target.at(*place, *within, check=False)
            element.put(combine(element.get(), new.get(k, *within, check=False)))

        write_each(target, new.shape, write)
        assign(view, target)

    now, is_buffer = context(), isinstance(view.storage.base, Buffer)
    has_choice = not now.bodies and (order_matters or is_buffer)
    now.has_scattered |= has_choice
    if not (has_choice and now.is_for_cpu):
        return in_parallel()
    are_few = values.size < view.size // _SPARSE
    if not order_matters or values.rank > 1:
        branch(are_few, in_sequence, in_parallel)
    else:
        # Each write to a tensor asks whether it is shared, so many are quicker on a copy.
        branch(is_buffer or are_few, in_sequence, lambda: in_sequence(buffer_like(view)))


def _snapshot(array: Array) -> Array:
    return Array.of(Tensor(nests.tensor_of(array), array.element, array.shape))


def _last_of_duplicates(at: list[Array], shape: Shape) -> Array:
    """The first indices, made negative wherever a later write goes to the same place."""
    type = counter_type(at[0].shape[0])
    order = iota(at[0].shape[0], type)
    nobody = nests.full(shape[: len(at)], -1, type)
    (last,) = nests.hist("", [nobody], at, [order], [-1], lambda a, b: [maximum(a[0], b[0])])

    def keep(own: Number, *place: Number) -> list[Number]:
        return [select(equal(last.get(*map(as_index, place)), own), place[0], -1)]

    return nests.map_rows("", [order, *at], keep)[0]
