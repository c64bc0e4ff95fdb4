"""How deep and how long a function may be, once its calls are inlined."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from .context import Context, TooDeep, fail

_DEEPEST_NESTING = 1000
_MOST_STEPS = 200_000
_FRAMES_FOR_A_LEVEL = 16

_recursion_limit = threading.RLock()


def count_steps(now: Context, count: int) -> None:
    """Counts expressions and statements that are about to be entered."""
    now.steps += count
    if len(now.nodes) >= _DEEPEST_NESTING:
        refuse_nesting()
    if is_too_long(now):
        fail(
            f"the function has more than {_MOST_STEPS} expressions and statements once its calls "
            "are inlined and its loops unrolled",
            TooDeep,
        )


def is_too_long(now: Context) -> bool:
    return now.steps > _MOST_STEPS


def refuse_nesting() -> NoReturn:
    fail(f"the code is nested too deeply to compile: the limit is {_DEEPEST_NESTING}", TooDeep)


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Lets Python recurse as far as the limit needs. It affects every thread, so it is rare."""
    with _recursion_limit:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(usual + _DEEPEST_NESTING * _FRAMES_FOR_A_LEVEL)
        try:
            yield
        finally:
            sys.setrecursionlimit(usual)
