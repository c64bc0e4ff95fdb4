"""Arrays in another shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._types import ArrayType
from .arithmetic import maximum
from .arrays import Array, Shape, product
from .context import context, pure
from .elements import type_text
from .ir import Value
from .nests import copy, full, tensor_of
from .scalars import Number, bounded
from .storage import Storage, Tensor, index_list


class Reshaped(Storage):
    """The elements of another array, in order. It holds nothing of its own."""

    def __init__(self, source: Array, shape: Shape) -> None:
        super().__init__(source.element, shape)
        self.source = source

    @property
    def base(self) -> Storage:
        return self.source.storage.base

    def place(self, indices: Sequence[Number]) -> Array:
        return self.source.at(*unravel(ravel(indices, self.shape), self.source.shape), check=False)

    def load(self, indices: Sequence[Number]) -> Any:
        return self.place(indices).get()

    def store(self, indices: Sequence[Number], value: Any) -> None:
        self.place(indices).put(value)

    def tensor(self) -> Value:
        return reshaped_tensor(self.source, self.shape)


def ravel(indices: Sequence[Number], shape: Shape) -> Number:
    position: Number = 0
    for index, size in zip(indices, shape, strict=True):
        position = position * size + index
    return position


def unravel(position: Number, shape: Shape) -> list[Number]:
    indices: list[Number] = []
    position = bounded(position, 0, 2**63 - 1)
    for size in reversed(shape[1:]):
        divisor = maximum(size, 1)
        indices.insert(0, position % divisor)
        position = position // divisor
    return [position, *indices] if shape else []


def reshaped_tensor(array: Array, shape: Shape) -> Value:
    """Merges the axes that change into one, and splits that."""
    if array.shape == shape:
        return tensor_of(array)
    if not array.rank or not shape:
        return tensor_of(full(shape, array.get(*[0] * array.rank), array.element))
    most = min(array.rank, len(shape)) - 1
    tail = next(n for n in range(most + 1) if n == most or array.shape[-1 - n] != shape[-1 - n])
    tensor = tensor_of(array)

    def groups(rank: int) -> list[list[int]]:
        return [list(range(rank - tail)), *([axis] for axis in range(rank - tail, rank))]

    if array.rank > tail + 1:
        type = type_text(ArrayType(array.element, tail + 1))
        op = f"tensor.collapse_shape {tensor} {groups(array.rank)} : {tensor.type} into {type}"
        tensor = pure(op, type)
    if len(shape) > tail + 1:
        type = type_text(ArrayType(array.element, len(shape)))
        op = f"tensor.expand_shape {tensor} {groups(len(shape))} output_shape {index_list(shape)}"
        tensor = pure(f"{op} : {tensor.type} into {type}", type)
    return tensor


def in_shape(array: Array, shape: Shape) -> Array:
    """For the front end's own use: the sizes agree, and it does not matter if this is a copy."""
    if array.shape == shape:
        return array
    if context().in_kernel:
        return Array.of(Reshaped(array, shape))
    return Array.of(Tensor(reshaped_tensor(array, shape), array.element, shape))


def merged(array: Array, count: int | None = None) -> Array:
    """With the first `count` axes, or all, as one."""
    count = array.rank if count is None else count
    return in_shape(array, (product(array.shape[:count]), *array.shape[count:]))


def reshape(array: Array, shape: Shape) -> Array:
    """A view where NumPy's is one. Where that depends on the strides, writes are refused."""
    if [size for size in array.shape if size != 1] == [size for size in shape if size != 1]:
        view = array.with_axes([number for number, size in enumerate(array.shape) if size != 1])
        for number, size in enumerate(shape):
            view = view.with_new_axis(number) if size == 1 else view
        return view
    if array.rank <= 1 or is_contiguous(array):
        return Array.of(Reshaped(array, shape))
    return frozen(in_shape(array, shape), array)


def frozen(array: Array, source: Array) -> Array:
    """A copy that NumPy might have made a view of `source`. No write may tell the difference."""
    if context().in_kernel:
        return copy(array)
    storage = Tensor(tensor_of(array), array.element, array.shape)
    storage.read_only = "this array may or may not be a view, so it is read-only; use .copy()"
    storage.origins = frozenset()
    for alias in (source.storage.base, *source.storage.base.aliases):
        storage.aliases.add(alias)
        alias.aliases.add(storage)
    return Array.of(storage)


def is_contiguous(array: Array) -> bool:
    axes = [axis for axis in array.axes if axis.size != 1]
    last = len(array.origin)
    in_order = [axis.dimension for axis in axes] == list(range(last - len(axes), last))
    return in_order and all(a.step == 1 for a in axes) and all(map(array.spans, axes[1:]))
