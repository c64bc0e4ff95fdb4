"""NumPy's broadcasting, between sizes that are known only at run time.

An axis whose length is the constant 1 repeats, at no cost. Two run-time lengths are assumed to
agree, so that the code is what one would write by hand. If they do not, the run fails before it has
written anything, and the caller turns to a translation that assumes nothing: there an axis has a
step of 0 or 1, chosen as it runs.
"""

from __future__ import annotations

from collections.abc import Sequence

from .arithmetic import equal, select
from .arrays import Array, Shape
from .checks import assume, require, throw
from .scalars import Number, Scalar

_MISMATCH = "ValueError: operands could not be broadcast together, with lengths {} and {}"


def _assume_equal(sizes: Sequence[Number]) -> bool:
    constants = [size for size in sizes if not isinstance(size, Scalar)]
    if len(constants) > 1:
        throw(_MISMATCH, *constants[:2])
    return assume(*(equal(sizes[0], size) for size in sizes[1:]))


def _distinct(sizes: Sequence[Number]) -> list[Number]:
    return [size for place, size in enumerate(sizes) if size not in sizes[:place]]


def broadcast(arrays: Sequence[Array], core: int = 0) -> tuple[Shape, list[Array]]:
    """The common shape of all but the last `core` axes, and the arrays with that many axes.

    An axis that repeats is left with no dimension.
    """
    rank = max(array.rank for array in arrays) - core
    views, shape = [_with_rank(array, rank + core) for array in arrays], []
    for number in range(rank):
        sizes = _distinct([view.shape[number] for view in views if view.shape[number] != 1]) or [1]
        agree = _assume_equal(sizes)
        common = min(sizes, key=lambda size: isinstance(size, Scalar)) if agree else _joined(sizes)
        shape.append(common)
        for place, view in enumerate(views):
            own = view.shape[number]
            if own != common and (own == 1 or not agree):
                views[place] = view.stretched(number, common)
    return tuple(shape), views


def _joined(sizes: Sequence[Number]) -> Number:
    common, *others = sorted(sizes, key=lambda size: isinstance(size, Scalar))
    for size in others:
        require(equal(common, size) | equal(common, 1) | equal(size, 1), _MISMATCH, common, size)
        common = select(equal(common, 1), size, common)
    return common


def _with_rank(array: Array, rank: int) -> Array:
    while array.rank < rank:
        array = array.with_new_axis(0)
    return array


def broadcast_to(array: Array, shape: Shape) -> Array:
    message = "ValueError: could not broadcast an axis of length {} to length {}"
    while array.rank > len(shape):
        require(equal(array.shape[0], 1), message, array.shape[0], 1)
        array = array.with_axes([0], keep=False)
    array = _with_rank(array, len(shape))
    for number, (own, size) in enumerate(zip(array.shape, shape, strict=True)):
        if own != size and (own == 1 or size == 1 or not _assume_equal([size, own])):
            require(equal(own, size) | equal(own, 1), message, own, size)
            array = array.stretched(number, size)
    return array
