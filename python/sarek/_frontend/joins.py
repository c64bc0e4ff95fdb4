"""Arrays where paths meet.

| on all paths, the array is | what travels |
|---|---|
| a view of one storage | the numbers in which the views differ |
| a view of buffers of one type | those numbers and the memref |
| a slice of a buffer, with its axes in order | the slice, as a strided memref |
| anything else | its elements, as a tensor |

In all but the first case the result has a new storage, an alias of those that it came from.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from .._types import INT, ArrayType, Element, ScalarType, StaticType, TupleType
from .arrays import Array, Axis
from .context import Origin, context, emit, fail, pure, writer
from .elements import type_text
from .forms import (
    Form,
    Leaf,
    Supply,
    blank_tensor,
    build,
    flatten,
    form_of,
    leaves,
    mismatch,
    settle,
    widen,
)
from .ir import Value
from .nests import converted, slice_text, tensor_of
from .scalars import ANY_SIZE, bounded, promote, ssa
from .storage import Buffer, Storage, Tensor, size_of, strided_type
from .values import ABSENT


@dataclass(frozen=True)
class _Layout:
    """What views must share, for only numbers to tell them apart."""

    dimensions: tuple[int | None, ...]
    path: tuple[int, ...]
    stored: ArrayType


@dataclass(frozen=True)
class ArrayForm(Leaf):
    element: Element
    shape: TupleType
    layout: _Layout | None
    placement: Form
    """Of the origin and the steps, if there is a layout."""
    is_whole: bool
    storage: Storage | None
    memref: str | None
    subview: str | None
    """The type of a memref that can stand for the view itself."""
    origins: frozenset[Origin]
    read_only: str | None

    @property
    def rank(self) -> int:
        return len(self.shape.items)

    def widen(self, other: ArrayForm) -> ArrayForm:
        element = self.element
        if isinstance(element, ScalarType) and isinstance(other.element, ScalarType):
            element = promote(element, other.element)
        elif element != other.element:
            mismatch(self, other)
        if self.rank != other.rank:
            mismatch(self, other)
        alike = self.layout is not None and self.layout == other.layout
        return ArrayForm(
            element,
            widen(self.shape, other.shape),
            self.layout if alike else None,
            widen(self.placement, other.placement) if alike else None,
            self.is_whole and other.is_whole,
            self.storage if alike and self.storage is other.storage else None,
            self.memref if alike and self.memref == other.memref else None,
            self.subview if self.subview == other.subview else None,
            self.origins | other.origins,
            self.read_only or other.read_only,
        )

    def settle(self) -> ArrayForm:
        storage = self.storage if self.storage and writer().sees(self.storage.block) else None
        if not storage and context().in_kernel and not (self.memref or self.subview):
            context().needs_buffers(self.origins)
            fail(
                "in a kernel, an array cannot leave the branch or loop that made it; "
                "make one before, and write into it with array[:] = ..."
            )
        placement = settle(self.placement) if storage or self.memref else None
        layout = self.layout if placement else None
        return replace(
            self, shape=settle(self.shape), layout=layout, placement=placement, storage=storage
        )

    def flatten(self, array: Any) -> list[Value]:
        if not self.layout and self.subview:
            return [self._blank(self.subview) if array is ABSENT else _subview(array, self.subview)]
        if not self.layout:
            if array is ABSENT:
                return [blank_tensor(self._tensor_type)]
            return [tensor_of(converted(array, self.element))]
        form = TupleType((self.shape, self.placement))
        numbers = flatten(array if array is ABSENT else (array.shape, _placement(array)), form)
        if self.storage:
            return numbers
        return [
            self._blank(self.memref or "") if array is ABSENT else array.storage.memref,
            *numbers,
        ]

    def build(self, supply: Supply) -> Array:
        if not self.layout:
            value = supply(self.subview or self._tensor_type)
            sizes = [
                form.value if isinstance(form, StaticType) else size_of(value, dimension)
                for dimension, form in enumerate(self.shape.items)
            ]
            kind = Buffer if self.subview else Tensor
            return Array.of(self._inherits(kind(value, self.element, sizes)))
        memref = None if self.storage else supply(self.memref or "")
        shape = [bounded(size, *ANY_SIZE) for size in build(self.shape, supply)]
        origin, steps = build(self.placement, supply)
        storage = self.storage
        if not storage:
            assert memref
            stored = self.layout.stored
            whole = shape if self.is_whole else [size_of(memref, d) for d in range(stored.rank)]
            storage = self._inherits(Buffer(memref, stored.element, whole))
        axes = tuple(map(Axis, shape, self.layout.dimensions, steps))
        return Array(storage, origin, axes, self.layout.path)

    @property
    def _tensor_type(self) -> str:
        return type_text(ArrayType(self.element, self.rank))

    def _blank(self, type: str) -> Value:
        if context().in_kernel:
            return emit(f"ub.poison : {type}", type)[0]
        dense = type.partition(", strided<")[0] + ">" if ", strided<" in type else type
        sizes = ", ".join([ssa(0, INT).name] * dense.count("?"))
        (memref,) = emit(f"memref.alloc({sizes}) : {dense}", dense)
        return memref if dense == type else pure(f"memref.cast {memref} : {dense} to {type}", type)

    def _inherits(self, storage: Storage) -> Storage:
        storage.origins, storage.read_only = self.origins, self.read_only
        return storage


def _placement(array: Array) -> tuple[Any, ...]:
    return array.origin, tuple(axis.step for axis in array.axes)


def _is_subview(array: Array, memref: str) -> bool:
    dimensions = [axis.dimension or 0 for axis in array.axes]
    is_plain = bool(dimensions) and not array.path and "address_space" not in memref
    return is_plain and array.is_slice and dimensions == sorted(dimensions)


def _subview(array: Array, type: str) -> Value:
    assert isinstance(array.storage, Buffer)
    memref = array.storage.memref
    return pure(f"memref.subview {memref}{slice_text(array)} : {memref.type} to {type}", type)


@form_of.register
def _(array: Array) -> ArrayForm:
    storage, base = array.storage, array.storage.base
    stored = ArrayType(storage.element, len(storage.shape))
    is_foreign = context().body is not base.body and context().body is not None
    memref = storage.memref.type if isinstance(storage, Buffer) and storage.can_travel else None
    return ArrayForm(
        array.element,
        form_of(array.shape),
        _Layout(tuple(axis.dimension for axis in array.axes), array.path, stored),
        form_of(_placement(array)),
        array.is_whole,
        storage,
        memref,
        strided_type(array.element, array.rank) if memref and _is_subview(array, memref) else None,
        base.origins,
        base.read_only
        or ("this may be an array from outside the function" if is_foreign else None),
    )


Sharing = set[tuple[int, int | Storage]]
"""Which of the new storages, by number, may be the same as another of them, or as an older one."""


def _storages(values: Iterable[tuple[Any, Form]]) -> Iterator[Storage | None]:
    for value, form in values:
        for leaf, leaf_form in leaves(value, form):
            if isinstance(leaf_form, ArrayForm) and not leaf_form.storage:
                yield None if leaf is ABSENT else leaf.storage.base


def sharing(values: Iterable[tuple[Any, Form]]) -> Sharing:
    """What these values share on one path."""
    sources = [(number, source) for number, source in enumerate(_storages(values)) if source]
    found: Sharing = set()
    for number, source in sources:
        same = {source, *source.aliases}
        found |= {(number, older) for older in same if writer().sees(older.block)}
        found |= {
            (number, other) for other, storage in sources if other < number and storage in same
        }
    return found


def link(values: Iterable[tuple[Any, Form]], shared: Sharing) -> None:
    """Tells the storages of values that have just been built about their aliases."""
    storages = [storage for storage in _storages(values) if storage]
    for number, other in shared:
        alias = storages[other] if isinstance(other, int) else other
        storages[number].aliases.add(alias)
        alias.aliases.add(storages[number])
