"""The views that NumPy's basic indexing gives, worked out from a shape and strides alone."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np


class View(NamedTuple):
    offset: int
    """In bytes, from the first element of the whole."""
    shape: list[int]
    strides: list[int]


def _is_integer(item: Any) -> bool:
    if isinstance(item, int):
        return not isinstance(item, bool)
    return getattr(item, "shape", None) == () and np.asarray(item).dtype.kind in "iu"


def is_basic(items: tuple[Any, ...]) -> bool:
    return all(
        item is None or item is Ellipsis or isinstance(item, slice) or _is_integer(item)
        for item in items
    )


def view_of(shape: tuple[int, ...], strides: tuple[int, ...], items: tuple[Any, ...]) -> View:
    indexed = sum(item is not None and item is not Ellipsis for item in items)
    ellipses = sum(item is Ellipsis for item in items)
    if ellipses > 1:
        raise IndexError("an index can have only one ellipsis")
    if indexed > len(shape):
        raise IndexError(f"{indexed} indices are too many for an array of rank {len(shape)}")

    expanded: list[Any] = []
    for item in items if ellipses else (*items, Ellipsis):
        expanded += [slice(None)] * (len(shape) - indexed) if item is Ellipsis else [item]

    offset, axes = 0, zip(shape, strides, strict=True)
    kept: list[tuple[int, int]] = []
    for item in expanded:
        size, stride = (1, 0) if item is None else next(axes)
        if item is None or isinstance(item, slice):
            positions = range(size)[item or slice(None)]
            offset += positions.start * stride if positions else 0
            kept.append((len(positions), stride * (positions.step if len(positions) > 1 else 1)))
        elif -size <= (index := operator.index(item)) < size:
            offset += index % size * stride
        else:
            raise IndexError(f"index {index} is out of bounds for size {size}")
    return View(offset, [size for size, _ in kept], [stride for _, stride in kept])


def reshaped_strides(
    shape: tuple[int, ...], strides: tuple[int, ...], sizes: tuple[int, ...], itemsize: int
) -> list[int] | None:
    """The strides with which these sizes walk the same elements in order, if there are any."""
    old = [axis for axis in zip(shape, strides, strict=True) if axis[0] > 1 and 0 not in shape]
    new: list[int] = []
    # What is left of the old axes that have been taken, from the last: so many, so far apart.
    count, stride = 1, itemsize
    for size in reversed(sizes):
        while old and count % size:
            length, step = old.pop()
            if count > 1 and step != count * stride:
                return None
            count, stride = count * length, stride if count > 1 else step
        new.insert(0, stride)
        count, stride = count // max(size, 1), stride * size
    return new
