"""What the front end is asked, and what it answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ._types import DType, Type

ENTRY = "main"

THE_CALL = "<the call>"
"""The file of an op that no function of the user's holds, as in `sk.hist(operator.add, ...)`."""

ASSUMPTION_FAILED = "these sizes need the general version of the program"
"""A run that fails with this message has written nothing. Run `Translation.general()` instead."""

GUESS_FAILED = "these elements need the cautious version of the program"
"""The same, for `Translation.cautious()`. The run may have done most of its work by then."""


class CompileError(TypeError):
    """A function that Sarek cannot compile. The message shows the line."""

    __module__ = "sarek"


@dataclass(frozen=True)
class Options:
    fastmath: bool = False
    contract: bool = True
    unchecked: bool = False
    default_float: DType = np.dtype(np.float64)


class Compiled:
    """A compiled function or kernel. Only the class tells: `functools.wraps` copies attributes."""

    __slots__ = ()

    __sarek_options__: Options
    __wrapped__: Callable[..., Any]
    __name__: str


@dataclass(frozen=True)
class Launch:
    """How a kernel is launched. The entry takes `rank` sizes, as `index`, after the arguments.

    With no `block` they are the `shape=`, as the user wrote it; otherwise the `grid=`, x first.
    """

    rank: int
    block: tuple[int, ...] | None = None


class Guard(NamedTuple):
    """Something that the program was made from. Once it has changed, the program is out of date.

    | key | holds while |
    |---|---|
    | `None` | the list or dict `owner` has the items, or the keys and then the values, in `value` |
    | any other, if `owner` is a dict | `owner[key] is value` |
    | any other | `getattr(owner, key) is value`; for a cell, `key` is "cell_contents" |

    An equal number or string will do too. A `value` of `...` says that there is no such key or
    attribute.
    """

    owner: Any
    key: str | None
    value: Any

    def holds(self) -> bool:
        owner, key, value = self
        if key is None:
            items = (*owner, *owner.values()) if isinstance(owner, dict) else owner
            return len(items) == len(value) and all(
                now is then for now, then in zip(items, value, strict=True)
            )
        try:
            return _is_same(owner[key] if isinstance(owner, dict) else getattr(owner, key), value)
        except (KeyError, AttributeError, ValueError):
            return value is ...


def _is_same(now: Any, then: Any) -> bool:
    """An attribute that is computed is a new object each time."""
    if now is then or type(now) is not type(then):
        return now is then
    if type(now) is tuple:
        return len(now) == len(then) and all(map(_is_same, now, then))
    return (
        isinstance(now, int | float | str | np.number) and now == then and repr(now) == repr(then)
    )


@dataclass(frozen=True)
class Translation:
    """A module whose entry takes the arguments' leaves, a launch's sizes, and `captured`'s leaves.

    A failed check whose message starts with the name of an exception, such as "ValueError: ",
    perhaps after "assertion failed: ", stands for that exception.
    """

    text: str
    result: Type
    written: frozenset[int]
    """The arrays that are written, counting depth first through the arguments and `captured`."""
    captured: tuple[tuple[Any, Type], ...]
    """Arrays that the function found in globals and closures, and their types."""
    guards: tuple[Guard, ...]
    general: Callable[[], Translation] | None
    """If a run can fail with `ASSUMPTION_FAILED`, translates again to a program that cannot."""
    cautious: Callable[[], Translation] | None
    """The same for `GUESS_FAILED`."""
    boxed: Callable[[], Translation]
    """Translates again, so that a GPU need not be waited for: each strong scalar result that is
    not in a record or a variant is a tensor of one element."""
    for_cpu: Callable[[], Translation] | None
    """If the host had better do some scattered writes itself, translates again so that it does."""
