"""Values that are of one kind or another, as the program runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .arithmetic import differs, equal
from .checks import require
from .context import Unreachable
from .control import branch
from .scalars import Number
from .values import Variant, describe


def narrowed(value: Any, keeps: Callable[[Any], bool]) -> Any:
    """The value, where its other cases have been ruled out."""
    if not isinstance(value, Variant):
        return value
    cases = {tag: case for tag, case in value.cases.items() if keeps(case)}
    if not cases:
        raise Unreachable("an exception")
    if len(cases) == len(value.cases):
        return value
    return Variant(value.tag, cases) if len(cases) > 1 else next(iter(cases.values()))


def without(value: Any, is_wrong: Callable[[Any], bool], message: str) -> Any:
    """Makes some cases a run-time error. Its message has a `{}` for the case."""
    if not isinstance(value, Variant):
        return value
    for tag, case in value.cases.items():
        if is_wrong(case):
            require(differs(value.tag, tag), message.format(describe(case)))
    return narrowed(value, lambda case: not is_wrong(case))


def not_none(value: Any) -> Any:
    return without(
        value, lambda case: case is None, "TypeError: this is {} where a value is needed"
    )


def for_each_case(value: Any, function: Callable[[Any], Any]) -> Any:
    """What a function gives for the case that is present."""
    if not isinstance(value, Variant):
        return function(value)

    def chain(cases: list[tuple[int, Any]]) -> Any:
        (tag, case), *others = cases
        if not others:
            return function(case)
        return branch(equal(value.tag, tag), lambda: function(case), lambda: chain(others))

    return chain(list(value.cases.items()))


def holds_for(value: Any, predicate: Callable[[Any], bool]) -> Number:
    """Whether a test of its kind holds for a value."""
    if not isinstance(value, Variant):
        return predicate(value)
    tags = [tag for tag, case in value.cases.items() if predicate(case)]
    holds: Number = len(tags) == len(value.cases)
    for tag in tags:
        holds = holds | equal(value.tag, tag)
    return holds
