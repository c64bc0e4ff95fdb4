"""Copies of the arguments that a program cannot use where they lie.

Those are host arrays in a call on a GPU, and arrays whose byte order, padding or alignment is not
C's. The copies that the program writes are copied back.
"""

from __future__ import annotations

import weakref
from collections import Counter

import numpy as np

from . import _native
from ._array import Array
from ._devices import Device
from ._errors import CopyWarning, warn_at_call
from ._transfers import BYTE, HostArray, assign, bytes_at, laid_over, to_device, to_host


class Staging:
    def __init__(
        self,
        arrays: list[Array],
        misplaced: frozenset[int],
        written: tuple[int, ...],
        device: Device,
        needs_dense: bool,
    ) -> None:
        self.arrays, self.written, self.device = arrays, written, device
        self.copies: dict[int, Array] = {}
        """By position among `arrays`."""
        for group in self._groups():
            if not group & misplaced:
                continue
            members = [arrays[position] for position in group]
            is_movable = all(_can_move_as_is(array, needs_dense) for array in members)
            if is_movable and (len(group) > 1 or _has_no_gaps(members[0])):
                self._copy_together(group)
            elif len(group) == 1 or all(_is_same_view(members[0], other) for other in members):
                self.copies |= dict.fromkeys(group, to_device(to_host(members[0]), device))
            else:
                raise ValueError(
                    "a written argument shares memory with another, and their layout means that "
                    "they have to be copied: pass a copy of one of them"
                )
        _count_copies([arrays[at] for at, copy in self.copies.items() if copy._gpu is not None])

    def copy_back(self) -> None:
        for position in self.written:
            if position in self.copies:
                assign(self.arrays[position], to_host(self.copies[position]))

    def _groups(self) -> list[set[int]]:
        """Arrays are in one group if a write to one must be seen in another."""
        groups = [{position} for position in range(len(self.arrays))]
        for writer in self.written:
            sharing = {
                position
                for position, other in enumerate(self.arrays)
                if position == writer or _share_memory(self.arrays[writer], other)
            }
            joined = set().union(*(group for group in groups if group & sharing))
            groups = [group for group in groups if not group & sharing] + [joined]
        return groups

    def _copy_together(self, group: set[int]) -> None:
        """Copies all the bytes that a group spans, and keeps each array's strides."""
        lows, highs = zip(*(self.arrays[position]._extent() for position in group), strict=True)
        low, size = min(lows), max(highs) - min(lows)
        whole = _native.allocate(self.device, (size,), BYTE, False)
        if size:
            whole._write(whole._address, low, size)
        for position in group:
            array = self.arrays[position]
            address = whole._address + array._address - low
            copy = self.copies[position] = whole._view(
                address, array.shape, array.strides, array.dtype
            )
            if not copy._is_addressable():
                raise ValueError(
                    "arguments that share memory are not aligned with each other, so they cannot "
                    f"be copied to {self.device}: pass a copy of one of them"
                )


def _can_move_as_is(array: Array, needs_dense: bool) -> bool:
    return array._gpu is None and array._is_addressable() and (array._is_dense() or not needs_dense)


def _has_no_gaps(array: Array) -> bool:
    low, high = array._extent()
    return high - low <= array.nbytes or 0 in array.strides


def _is_same_view(first: Array, second: Array) -> bool:
    parts = ("_address", "shape", "strides", "dtype")
    return all(getattr(first, part) == getattr(second, part) for part in parts)


def _share_memory(first: Array, second: Array) -> bool:
    if not first._may_overlap(second):
        return False
    try:
        return bool(np.shares_memory(_outline(first), _outline(second), max_work=10_000))  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True


def _outline(array: Array) -> HostArray:
    """An array with such addresses, which must never be read. NumPy refuses the address 0."""
    low, high = array._extent()
    return laid_over(array, bytes_at(low + 1, high - low, None))


_COPIES_BEFORE_WARNING = 3
_MOST_PARTS_COUNTED = 1024
_copy_counts: dict[int, Counter[tuple[int, int]]] = {}
"""By the `id` of a live host array: how often each part of it has been copied to a GPU."""


def _count_copies(arrays: list[Array]) -> None:
    parts = {array._extent(): array for array in arrays if array._gpu is None and array.size}
    if _COPIES_BEFORE_WARNING in [_count_copy(array) for array in parts.values()]:
        advice = "copy it once, with x = sk.array(x)"
        warn_at_call(CopyWarning(f"a host array is copied to the GPU again and again; {advice}"))


def _count_copy(array: Array) -> int:
    # The address alone would not do, since a new array often takes that of the last one.
    owner: object = array._source
    while isinstance(owner, np.ndarray) and isinstance(owner.base, np.ndarray):
        owner = owner.base
    if id(owner) not in _copy_counts:
        try:
            weakref.finalize(owner, _copy_counts.pop, id(owner), None)
        except TypeError:
            return 0
    counts = _copy_counts.setdefault(id(owner), Counter())
    if array._extent() in counts or len(counts) < _MOST_PARTS_COUNTED:
        counts[array._extent()] += 1
    return counts[array._extent()]
