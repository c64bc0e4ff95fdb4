"""Arrays, as views of a storage. Slicing, transposing and broadcasting only change the view."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .._types import Element, RecordType
from .arithmetic import equal, select
from .checks import checked_index
from .context import NotConstant, context, emit, fail, writer
from .elements import parts_of
from .ir import Value
from .scalars import ANY_SIZE, Number, bounded, is_integer
from .storage import Buffer, Storage, Tensor, size_of
from .values import Record, describe, items_of

Shape = tuple[Number, ...]


class Axis(NamedTuple):
    size: Number
    dimension: int | None
    """The dimension of the storage that it moves along. With none, its elements repeat."""
    step: Number = 1


@dataclass(frozen=True, eq=False, repr=False)
class Array:
    storage: Storage
    origin: tuple[Number, ...]
    """Where the first element is, along each dimension of the storage."""
    axes: tuple[Axis, ...]
    path: tuple[int, ...] = ()
    """For a view of one field, its place in each record on the way."""

    @staticmethod
    def of(storage: Storage) -> Array:
        axes = tuple(Axis(size, dimension) for dimension, size in enumerate(storage.shape))
        return Array(storage, (0,) * len(axes), axes)

    @property
    def rank(self) -> int:
        return len(self.axes)

    @property
    def shape(self) -> Shape:
        return tuple(axis.size for axis in self.axes)

    @property
    def size(self) -> Number:
        return product(self.shape)

    @property
    def element(self) -> Element:
        element = self.storage.element
        for place in self.path:
            element = parts_of(element)[place]
        return element

    @property
    def is_whole(self) -> bool:
        return self.is_same_view(Array.of(self.storage))

    @property
    def is_slice(self) -> bool:
        """Whether each axis has a dimension to itself, as in `tensor.extract_slice`."""
        dimensions = {axis.dimension for axis in self.axes}
        return None not in dimensions and len(dimensions) == self.rank

    def is_same_view(self, other: Array) -> bool:
        mine = self.storage, self.origin, self.axes, self.path
        return mine == (other.storage, other.origin, other.axes, other.path)

    def spans(self, axis: Axis) -> bool:
        """Whether an axis is all of a dimension, so that the storage's own check serves it."""
        dimension = axis.dimension
        return (
            dimension is not None
            and (axis.size, axis.step) == (self.storage.shape[dimension], 1)
            and self.origin[dimension] == 0
        )

    def moved(self, axis: Axis, distance: Number) -> tuple[Number, ...]:
        origin = list(self.origin)
        if axis.dimension is not None:
            origin[axis.dimension] += distance * axis.step
        return tuple(origin)

    def at(self, *indices: Number, check: bool = True) -> Array:
        """The view at these indices of the first axes. They are not counted from the end."""
        view, is_element = self, len(indices) == self.rank
        for index, axis in zip(indices, self.axes, strict=False):
            if check and not (is_element and self.spans(axis) and self.storage.checks_indices):
                index = checked_index(index, axis.size)
            view = replace(view, origin=view.moved(axis, index), axes=view.axes[1:])
        return view

    def get(self, *indices: Number, check: bool = True) -> Any:
        """An element, or with fewer indices a view."""
        view = self.at(*indices, check=check)
        return view if view.rank else part_at(self.storage.load(view.origin), self.path)

    def put(self, value: Any) -> None:
        """Writes the one element of a view with no axes."""
        if self.path:
            value = with_part(self.storage.load(self.origin), self.path, value)
        self.storage.store(self.origin, value)

    def sliced(self, number: int, start: Number, size: Number, step: Number = 1) -> Array:
        axis, axes = self.axes[number], list(self.axes)
        axes[number] = Axis(size, axis.dimension, axis.step * step)
        return replace(self, origin=self.moved(axis, start), axes=tuple(axes))

    def stretched(self, number: int, size: Number) -> Array:
        """Broadcasts an axis whose length is either 1 or `size`."""
        own = self.shape[number]
        if own == 1:
            return self.with_axes([number], keep=False).with_new_axis(number, size)
        return self.sliced(number, 0, size, select(equal(own, 1), 0, 1))

    def with_axes(self, numbers: Sequence[int], keep: bool = True) -> Array:
        """Only these axes, in this order, or only the others. The rest stay at their start."""
        if not keep:
            numbers = [number for number in range(self.rank) if number not in numbers]
        return replace(self, axes=tuple(self.axes[number] for number in numbers))

    def with_axes_last(self, numbers: Sequence[int]) -> Array:
        return self.with_axes([*(n for n in range(self.rank) if n not in numbers), *numbers])

    def with_axis_moved(self, source: int, destination: int) -> Array:
        order = [number for number in range(self.rank) if number != source]
        return self.with_axes([*order[:destination], source, *order[destination:]])

    def with_new_axis(self, number: int, size: Number = 1) -> Array:
        return replace(self, axes=(*self.axes[:number], Axis(size, None), *self.axes[number:]))

    def field(self, name: str) -> Array | None:
        element = self.element
        names = [f"_{place}" for place in range(len(parts_of(element)))]
        if isinstance(element, RecordType):
            names = [name for name, _ in element.fields]
        return replace(self, path=(*self.path, names.index(name))) if name in names else None

    def axis_number(self, axis: Any, extra: int = 0) -> int:
        rank = self.rank + extra
        if not is_integer(axis):
            fail(f"an axis must be an integer, not {describe(axis)}")
        if not hasattr(axis, "__index__"):
            fail(
                "an axis must be a constant; name the argument that decides it in static=",
                NotConstant,
            )
        if not -rank <= axis < rank:
            fail(f"axis {axis} is out of bounds for an array of dimension {rank}", ValueError)
        return int(axis) % rank

    def axis_numbers(self, axis: Any, extra: int = 0) -> list[int]:
        """The axes that None, an integer or a tuple of them names, in order."""
        if axis is None:
            return list(range(self.rank))
        given = items_of(axis)
        numbers = [self.axis_number(each, extra) for each in ((axis,) if given is None else given)]
        if len(set(numbers)) < len(numbers):
            fail("an axis is given twice", ValueError)
        return sorted(numbers)


def product(sizes: Sequence[Number]) -> Number:
    return bounded(math.prod(sizes), *ANY_SIZE)


def part_at(value: Any, path: Sequence[int]) -> Any:
    for place in path:
        value = list(value.fields.values())[place] if isinstance(value, Record) else value[place]
    return value


def with_part(whole: Any, path: Sequence[int], part: Any) -> Any:
    if not path:
        return part
    parts = list(whole.fields.values() if isinstance(whole, Record) else whole)
    parts[path[0]] = with_part(parts[path[0]], path[1:], part)
    if isinstance(whole, Record):
        return Record(whole.cls, dict(zip(whole.fields, parts, strict=True)))
    return tuple(parts)


def new_array(tensor: Value, element: Element, shape: Sequence[Number | None]) -> Array:
    """An array that starts as a tensor. A size that is None is asked of the tensor."""
    sizes = [size_of(tensor, d) if size is None else size for d, size in enumerate(shape)]
    if writer().location in context().buffers and not context().body:
        return Array.of(Buffer(to_buffer(tensor), element, sizes))
    return Array.of(Tensor(tensor, element, sizes))


def to_buffer(tensor: Value) -> Value:
    type = tensor.type.replace("tensor", "memref", 1)
    if tensor.definition.startswith("tensor.empty"):
        return emit(
            tensor.definition.replace(".empty", ".alloc").replace("tensor", "memref"), type
        )[0]
    return emit(f"bufferization.to_buffer {tensor} : {tensor.type} to {type}", type)[0]


def decayed(value: Any) -> Any:
    """The element of an array with no axes; any other value as it is."""
    return value.get() if isinstance(value, Array) and not value.rank else value
