"""`match`. A pattern is tested with no branches, since all the cases of a variant are at hand."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import expressions, objects, operators, statements
from .arithmetic import equal
from .context import context, fail
from .control import branch
from .scalars import Number, Scalar
from .values import Variant, describe, items_of
from .variants import narrowed

_MATCH_THEMSELVES = (bool, int, float, str, tuple, list)


@dataclass
class _Outcome:
    holds: Number
    bindings: dict[str, Any] = field(default_factory=dict)

    @property
    def is_possible(self) -> bool:
        return isinstance(self.holds, Scalar) or bool(self.holds)

    @property
    def is_certain(self) -> bool:
        return self.is_possible and not isinstance(self.holds, Scalar)


def run_match(
    node: ast.expr, subject: Any, cases: Sequence[ast.match_case], live: frozenset[str]
) -> None:
    if not cases:
        return
    case, *later = cases
    outcome = _test(case.pattern, subject)

    def narrow(keeps: Any) -> Any:
        remaining = narrowed(subject, lambda each: keeps(_test(case.pattern, each)))
        variables = context().frame.variables
        if isinstance(node, ast.Name) and variables.get(node.id) is subject:
            variables[node.id] = remaining
        return remaining

    def bind() -> None:
        narrow(lambda each: each.is_possible)
        context().frame.variables.update(outcome.bindings)

    def enter() -> None:
        bind()
        statements.run(case.body)

    def guard() -> Number:
        context().frame.variables.update(outcome.bindings)
        return expressions.condition(case.guard) if case.guard else True

    def try_later() -> None:
        remaining = subject if case.guard else narrow(lambda each: not each.is_certain)
        run_match(node, remaining, later, live)

    holds = branch(outcome.holds, guard, lambda: False) if case.guard else outcome.holds
    branch(holds, enter, try_later, live)


def _test(pattern: ast.pattern, subject: Any) -> _Outcome:
    with expressions.at(pattern):
        if isinstance(pattern, ast.MatchAs | ast.MatchStar) and not getattr(
            pattern, "pattern", None
        ):
            return _Outcome(True, {pattern.name: subject} if pattern.name else {})
        if isinstance(subject, Variant):
            outcomes = {tag: _test(pattern, case) for tag, case in subject.cases.items()}
            either = _either(
                _Outcome(equal(subject.tag, tag) & each.holds, each.bindings)
                for tag, each in outcomes.items()
            )
            is_certain = all(each.is_certain for each in outcomes.values())
            return _Outcome(True, either.bindings) if is_certain else either
        match pattern:
            case ast.MatchAs(inner, name) if inner and name:
                return _both([_test(inner, subject), _Outcome(True, {name: subject})])
            case ast.MatchOr(alternatives):
                return _either(_test(each, subject) for each in alternatives)
            case ast.MatchSingleton(value):
                return _Outcome(operators.identical(subject, value))
            case ast.MatchValue(value):
                same = operators.binary("equal", subject, expressions.evaluate(value))
                return _Outcome(operators.truth(same))
            case ast.MatchSequence(parts):
                return _sequence(parts, subject)
            case ast.MatchClass():
                return _instance(pattern, subject)
        fail("this kind of pattern is not supported")


def _both(outcomes: Iterable[_Outcome]) -> _Outcome:
    result = _Outcome(True)
    for each in outcomes:
        result = _Outcome(result.holds & each.holds, result.bindings | each.bindings)
    return result


def _either(outcomes: Iterable[_Outcome]) -> _Outcome:
    first, *others = [each for each in outcomes if each.is_possible] or [_Outcome(False)]
    if not others:
        return first
    rest, names = _either(others), list(first.bindings)
    values = branch(
        first.holds,
        lambda: tuple(first.bindings[name] for name in names),
        lambda: tuple(rest.bindings[name] for name in names),
    )
    return _Outcome(first.holds | rest.holds, dict(zip(names, values, strict=True)))


def _sequence(parts: list[ast.pattern], subject: Any) -> _Outcome:
    items: Sequence[Any] | None = items_of(subject)
    stars = [place for place, part in enumerate(parts) if isinstance(part, ast.MatchStar)]
    if items is not None and stars:
        items = statements.gathered(items, stars[0], len(parts))
    if items is None or len(items) != len(parts):
        return _Outcome(False)
    return _both(map(_test, parts, items))


def _instance(pattern: ast.MatchClass, subject: Any) -> _Outcome:
    cls = expressions.evaluate(pattern.cls)
    if not objects.is_instance(subject, cls):
        return _Outcome(False)
    if cls in _MATCH_THEMSELVES:
        positional = [subject]
    else:
        names = getattr(cls, "__match_args__", ())[: len(pattern.patterns)]
        positional = [objects.attribute(subject, name) for name in names]
    if len(positional) < len(pattern.patterns):
        fail(f"{describe(cls)} takes at most {len(positional)} patterns by position")
    named = [objects.attribute(subject, name) for name in pattern.kwd_attrs]
    return _both(
        [*map(_test, pattern.patterns, positional), *map(_test, pattern.kwd_patterns, named)]
    )
