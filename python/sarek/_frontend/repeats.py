"""Finds out early that inlining makes a function too long.

Once a translation is long, a long call that repeats an earlier one is counted but not written, and
gives that one's result. So calls that double at each level reach the limit at once. A translation
that skips a call and stays within the limit is done again, in full.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from . import limits
from .arrays import Array
from .context import context
from .outlines import Outline
from .scalars import is_number
from .values import Closure, Record

_LONG_TRANSLATION = 5000
_LONG_CALL = 200


def call(
    inline: Callable[[Closure, Sequence[Any], dict[str, Any]], Any],
    function: Closure,
    arguments: Sequence[Any],
    keywords: dict[str, Any],
) -> Any:
    now = context()
    if not now.may_skip or now.steps < _LONG_TRANSLATION:
        return inline(function, arguments, keywords)

    def outline() -> Outline:
        return Outline((function, arguments, keywords))

    # Only functions that have proved long are worth an outline.
    start = outline() if function.node in now.long_calls else None
    if start and (earlier := now.long_calls[function.node].get(start)):
        steps, result = earlier
        now.has_skipped = True
        limits.count_steps(now, steps)
        return result

    before = now.steps
    result = inline(function, arguments, keywords)
    if now.steps - before >= _LONG_CALL:
        known = now.long_calls.setdefault(function.node, {})
        # A call that changes a list has an effect on the length of what follows.
        if start and _can_be_shared(result) and outline() == start:
            known[start] = now.steps - before, result
    return result


def _can_be_shared(value: Any) -> bool:
    if isinstance(value, Record):
        return all(map(_can_be_shared, value.fields.values()))
    if isinstance(value, tuple):
        return all(map(_can_be_shared, value))
    return value is None or is_number(value) or isinstance(value, Array)
