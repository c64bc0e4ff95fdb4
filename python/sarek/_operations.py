"""The array ops, and what a kernel can ask of its thread.

Inside a compiled function the front end knows these by their identity, and never runs them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

import numpy.typing as npt

Shape = int | tuple[int, ...]


def run_compiled(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """What a call from plain Python does."""
    from . import _eager

    return _eager.call(function, arguments, keywords)


def map(f: Callable[..., Any], *xs: Any) -> Any:
    """Applies `f` to the elements, or rows, of arrays of one length.

    If `f` returns a tuple, the result is a tuple of arrays.
    """
    return run_compiled(map, f, *xs)


def tabulate(shape: Shape, f: Callable[..., Any]) -> Any:
    """The array whose element at `(i, j, ...)` is `f(i, j, ...)`."""
    return run_compiled(tabulate, shape, f)


def reduce(op: Callable[[Any, Any], Any], neutral: Any, xs: Any) -> Any:
    """Combines the elements, in order, with an associative `op` whose identity is `neutral`."""
    return run_compiled(reduce, op, neutral, xs)


def scan(op: Callable[[Any, Any], Any], neutral: Any, xs: Any, exclusive: bool = False) -> Any:
    """The `reduce` of each prefix. An exclusive scan starts with `neutral`."""
    return run_compiled(scan, op, neutral, xs, exclusive=exclusive)


def filter(p: Callable[[Any], Any], xs: Any) -> Any:
    """The elements for which `p` is true, in order."""
    return run_compiled(filter, p, xs)


def scatter(into: Any, at: Any, xs: Any) -> Any:
    """A copy of `into` with `xs[j]` at `at[j]`. Negative and too large indices are dropped."""
    return run_compiled(scatter, into, at, xs)


def hist(op: Callable[[Any, Any], Any], neutral: Any, into: Any, at: Any, xs: Any) -> Any:
    """Like `scatter`, but combines each value into its place. `op` must also be commutative."""
    return run_compiled(hist, op, neutral, into, at, xs)


def sort(xs: Any, descending: bool = False) -> Any:
    """Sorts stably. A tuple of arrays is sorted by the first."""
    return run_compiled(sort, xs, descending=descending)


def iota(n: int) -> Any:
    """0 to `n - 1`, as `int64`."""
    return run_compiled(iota, n)


def _only_in_kernels(name: str) -> NoReturn:
    raise RuntimeError(f"sarek.{name}() can only be used in a kernel")


def index() -> Any:
    """This thread's point in a launch with `shape=`: a tuple, or for one axis a number."""
    _only_in_kernels("index")


def thread_id(axis: int = 0) -> int:
    """This thread's place in its block."""
    _only_in_kernels("thread_id")


def block_id(axis: int = 0) -> int:
    """This block's place in the grid."""
    _only_in_kernels("block_id")


def block_dim(axis: int = 0) -> int:
    """The number of threads in a block, which is a constant."""
    _only_in_kernels("block_dim")


def grid_dim(axis: int = 0) -> int:
    """The number of blocks in the grid."""
    _only_in_kernels("grid_dim")


def global_id(axis: int = 0) -> int:
    """`block_id(axis) * block_dim(axis) + thread_id(axis)`"""
    _only_in_kernels("global_id")


def shared(shape: Shape, dtype: Any) -> npt.NDArray[Any]:
    """An uninitialised array for this block, of a constant shape."""
    _only_in_kernels("shared")


def local(shape: Shape, dtype: Any) -> npt.NDArray[Any]:
    """An uninitialised array for this thread, of a constant shape."""
    _only_in_kernels("local")


def barrier() -> None:
    """Waits for all the threads of the block, and makes their writes visible."""
    _only_in_kernels("barrier")


def atomic_add(array: Any, index: Any, value: Any) -> Any:
    """Adds to `array[index]`, and returns what it held."""
    _only_in_kernels("atomic_add")


def atomic_min(array: Any, index: Any, value: Any) -> Any:
    """Lowers `array[index]` to `value`, and returns what it held."""
    _only_in_kernels("atomic_min")


def atomic_max(array: Any, index: Any, value: Any) -> Any:
    """Raises `array[index]` to `value`, and returns what it held."""
    _only_in_kernels("atomic_max")


def atomic_exchange(array: Any, index: Any, value: Any) -> Any:
    """Replaces `array[index]`, and returns what it held."""
    _only_in_kernels("atomic_exchange")


def atomic_cas(array: Any, index: Any, expected: Any, desired: Any) -> Any:
    """Replaces `array[index]` if it has the bits of `expected`, and returns what it held."""
    _only_in_kernels("atomic_cas")


class Operation:
    """A function that is made from some settings, and equals any other made from the same."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return run_compiled(self, *arguments, **keywords)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))


class Intrinsic(Operation):
    def __init__(self, name: str) -> None:
        self.name = name


def intrinsic(name: str) -> Callable[..., Any]:
    """A function of the standard library, such as "Float32.rsqrt" or "Gpu.shuffle_xor"."""
    if not isinstance(name, str):
        raise TypeError(f"the name of an intrinsic must be a string, not {name!r}")
    return Intrinsic(name)
