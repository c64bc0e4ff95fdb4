"""Runs statements, which writes their ops and changes the frame's variables."""

from __future__ import annotations

import ast
import functools
import importlib
from collections.abc import Sequence
from typing import Any

from .._translation import CompileError
from . import calls, expressions, iteration, objects, operators, patterns
from .arithmetic import negation
from .arrays import Array, decayed
from .checks import require, throw
from .context import NotConstant, Unreachable, context, fail, pushed, writer
from .control import (
    LEAVING,
    NO_JUMP,
    RESULT,
    RETURNED,
    RUNNING,
    Counter,
    Loop,
    branch,
    restore,
    save,
)
from .liveness import LoopLiveness, is_endless
from .scalars import Number, Scalar, bounds_of, is_integer
from .values import UNASSIGNED, Counted, List, Range, describe

_JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)

_REFUSED = {
    ast.Try: "'try'",
    ast.With: "'with'",
    ast.Global: "'global'",
    ast.Nonlocal: "'nonlocal'",
    ast.ClassDef: "defining a class",
}


def _set(changes: dict[str, Any]) -> None:
    context().frame.variables.update(changes)


def _flag(name: str) -> Number:
    return context().frame.variables[name]


def run(body: Sequence[ast.stmt]) -> None:
    for place, statement in enumerate(body):
        live = context().frame.liveness.after[body[-1]]
        if _flag(RUNNING) is not True:
            return _unless_jumping(body[place:], live)
        with expressions.at(statement):
            if isinstance(statement, ast.If) and (
                sides := _with_rest(statement, body[place + 1 :])
            ):
                return _if(statement.test, *sides, live)
            _run_one(statement)


def _unless_jumping(rest: Sequence[ast.stmt], live: frozenset[str]) -> None:
    def go_on() -> None:
        _set(NO_JUMP)
        run(rest)

    branch(_flag(RUNNING), go_on, lambda: _set({RUNNING: False}), live)


def _always_jumps(body: Sequence[ast.stmt]) -> bool:
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _always_jumps(last.body) and _always_jumps(last.orelse)
    return isinstance(last, _JUMPS)


def _with_rest(
    statement: ast.If, rest: Sequence[ast.stmt]
) -> tuple[list[ast.stmt], list[ast.stmt]] | None:
    """If one side always jumps, what follows an `if` belongs to the other."""
    if _always_jumps(statement.body):
        return statement.body, [*statement.orelse, *rest]
    if _always_jumps(statement.orelse):
        return [*statement.body, *rest], statement.orelse
    return None


def _if(test: ast.expr, body: list[ast.stmt], orelse: list[ast.stmt], live: frozenset[str]) -> None:
    expressions.choose(test, lambda: run(body), lambda: run(orelse), live)


def _run_one(statement: ast.stmt) -> None:
    evaluate, live = expressions.evaluate, context().frame.liveness.after[statement]
    match statement:
        case ast.Expr(value):
            evaluate(value)
        case ast.Assign([ast.Name() as variable], ast.GeneratorExp() as generator):
            assign(variable, expressions.deferred(generator))
        case ast.Assign(targets, value):
            result = evaluate(value)
            for target in targets:
                assign(target, result)
        case ast.AnnAssign(target, _, value):
            if value:
                assign(target, evaluate(value))
        case ast.AugAssign(target, op, value):
            _augment(target, expressions.OPERATORS[type(op)], value)
        case ast.If(test, body, orelse):
            _if(test, body, orelse, live)
        case ast.Match(subject, cases):
            patterns.run_match(subject, evaluate(subject), cases, live)
        case ast.For() | ast.While():
            _loop(statement)
        case ast.Return(value):
            _set({RESULT: value and evaluate(value), RUNNING: False, LEAVING: True, RETURNED: True})
        case ast.Break():
            _set({RUNNING: False, LEAVING: True})
        case ast.Continue():
            _set({RUNNING: False})
        case ast.Assert(test, message):
            _assert(test, message)
        case ast.Raise(exception) if exception:
            _raise(exception)
        case ast.FunctionDef(name, decorator_list=decorators):
            function = expressions.closure(statement)
            for decorator in reversed(decorators):
                function = calls.call(evaluate(decorator), [function])
            _set({name: function})
        case ast.Import() | ast.ImportFrom():
            _import(statement)
        case ast.Delete(targets) if all(isinstance(target, ast.Name) for target in targets):
            for target in targets:
                assign(target, UNASSIGNED)
        case ast.Pass():
            pass
        case _:
            what = _REFUSED.get(type(statement), "this statement")
            fail(f"{what} is not supported in a compiled function")


# Assignments


def assign(target: ast.expr, value: Any) -> None:
    with expressions.at(target):
        match target:
            case ast.Name(name):
                _set({name: value})
            case ast.Subscript(owner, key):
                operators.set_item(
                    expressions.owner_of_target(owner), expressions.evaluate(key), value
                )
            case ast.Attribute(owner, name):
                objects.set_attribute(expressions.owner_of_target(owner), name, value)
            case ast.Tuple(targets) | ast.List(targets):
                for each, item in zip(targets, _unpacked(targets, value), strict=True):
                    assign(each.value if isinstance(each, ast.Starred) else each, item)


def _unpacked(targets: list[ast.expr], value: Any) -> Sequence[Any]:
    stars = [place for place, target in enumerate(targets) if isinstance(target, ast.Starred)]
    if not stars:
        return iteration.unpacked(value, len(targets))
    return gathered(iteration.unrolled(value), stars[0], len(targets)) or fail("too few values")


def gathered(items: Sequence[Any], star: int, count: int) -> list[Any] | None:
    """`count` values, of which the one at `star` is a list of those left over."""
    end = len(items) - (count - star - 1)
    return (
        [*items[:star], List(items[star:end], writer().block), *items[end:]]
        if end >= star
        else None
    )


def _augment(target: ast.expr, operator: str, value: ast.expr) -> None:
    def updated(old: Any) -> Any:
        return operators.in_place(operator, old, expressions.evaluate(value))

    if isinstance(target, ast.Subscript):
        owner, key = expressions.owner_of_target(target.value), expressions.evaluate(target.slice)
        old = operators.get_item(owner, key)
        new = updated(old)
        is_view = isinstance(old, Array) and old.storage is getattr(owner, "storage", None)
        if not is_view:
            operators.set_item(owner, key, new)
    elif isinstance(target, ast.Attribute):
        owner = expressions.owner_of_target(target.value)
        old = objects.attribute(owner, target.attr)
        new = updated(decayed(old) if isinstance(owner, Array) else old)
        objects.set_attribute(owner, target.attr, new)
    else:
        assign(target, updated(expressions.evaluate(target)))


def _import(statement: ast.Import | ast.ImportFrom) -> None:
    package = context().frame.source.__globals__.get("__package__")
    try:
        for alias in statement.names:
            if isinstance(statement, ast.ImportFrom):
                origin = "." * statement.level + (statement.module or "")
                found = objects.attribute(importlib.import_module(origin, package), alias.name)
            else:
                found = importlib.import_module(alias.name)
                found = found if alias.asname else __import__(alias.name)
            _set({alias.asname or alias.name.partition(".")[0]: found})
    except ImportError as error:
        fail(str(error))


# Exceptions


def _message(exception: str, node: ast.expr | None) -> tuple[Any, ...]:
    """A check's message and its details. It can show four integers, and no other numbers."""
    text = f"{exception}: "
    details: list[Number] = []
    for part in _message_parts(node) if node else ():
        if isinstance(part, str):
            text += part.replace("{}", "{ }")
        elif is_integer(part[0]) and len(details) < 4:
            text, details = text + "{}", [*details, part[0]]
        else:
            text += "..."
    return text, *details


def _message_parts(node: ast.expr) -> list[Any]:
    """A message that cannot be made at run time is shown as its source."""
    location = writer().location
    try:
        return expressions.text_parts(expressions.evaluate(node))
    except CompileError:
        writer().location = location
        return [ast.unparse(node)]


def _assert(test: ast.expr, message: ast.expr | None) -> None:
    if not __debug__:
        return
    holds = expressions.condition(test)
    if holds is True:
        return
    if message is None or isinstance(message, ast.Constant):
        text = message or ast.copy_location(ast.Constant(ast.unparse(test)), test)
        if holds is False:
            throw(*_message("AssertionError", text))
        require(holds, *_message("AssertionError", text))
    else:
        branch(holds, lambda: None, lambda: throw(*_message("AssertionError", message)))
    expressions.narrow(test, True)


def _raise(exception: ast.expr) -> None:
    call = exception if isinstance(exception, ast.Call) else None
    cls = expressions.evaluate(call.func if call else exception)
    if not (isinstance(cls, type) and issubclass(cls, Exception) and cls.__module__ == "builtins"):
        fail(f"only Python's built-in exceptions can be raised, not {describe(cls)}")
    throw(*_message(cls.__name__, call.args[0] if call and call.args else None))


# Loops


def _loop(statement: ast.For | ast.While) -> None:
    liveness = context().frame.liveness.loops[statement]
    if isinstance(statement, ast.For):
        _for(statement, liveness)
    else:

        def iterate(_: None) -> None:
            expressions.narrow(statement.test, True)
            run(statement.body)

        Loop(liveness, iterate, test=lambda: expressions.condition(statement.test)).emit()

    left_early, returned = _flag(LEAVING), _flag(RETURNED)
    if is_endless(statement) and not liveness.has_break:
        if returned is False:
            raise Unreachable("an exception, or never ends")
        returned = True
    _set({RUNNING: negation(returned), LEAVING: returned, RETURNED: returned})

    def finish() -> None:
        _set(NO_JUMP)
        run(statement.orelse)

    if statement.orelse and returned is not True and not is_endless(statement):
        branch(left_early, lambda: None, finish, liveness.after)
    elif isinstance(statement, ast.While) and left_early is False:
        expressions.narrow(statement.test, False)


def _for(statement: ast.For, liveness: LoopLiveness) -> None:
    iterable = expressions.evaluate(statement.iter)
    is_rising = isinstance(iterable, Range) and bounds_of(iterable.step)[0] > 0
    items = None if is_rising else iteration.iterate(iterable)

    def iterate(item: Any) -> None:
        assign(statement.target, item)
        run(statement.body)

    if isinstance(items, tuple):
        # Python's own loop over a list sees the changes that the body makes to it.
        return _unroll(iterable if isinstance(iterable, list) else items, iterate, liveness)
    now, start = context(), save()
    count = items.length if items else _constant_length(iterable)
    is_short = not isinstance(count, Scalar | None) and count <= iteration.MOST_UNROLLED
    can_unroll, outer = is_short and not isinstance(iterable, Array), now.can_unroll
    now.can_unroll |= can_unroll
    try:
        if items is None:
            bounds = iteration.range_bounds(iterable)
            Loop(
                liveness, iterate, Counter(iterable.start, iterable.stop, iterable.step, bounds)
            ).emit()
        else:
            _count_through(items, iterate, liveness)
    except NotConstant:
        if not can_unroll:
            raise
        now.can_unroll = outer
        restore(start)
        _unroll(iteration.unrolled(iterable), iterate, liveness)
    finally:
        now.can_unroll = outer


def _constant_length(numbers: Range) -> Number:
    bounds = numbers.start, numbers.stop, numbers.step
    return None if any(isinstance(x, Scalar) for x in bounds) else iteration.length(numbers)


def _count_through(items: Counted, iterate: Any, liveness: LoopLiveness) -> None:
    def step(index: Number) -> None:
        keeps = items.keeps(index) if items.keeps else True
        branch(keeps, lambda: iterate(items.item(index)), lambda: None, liveness.head)

    bounds = 0, max(0, bounds_of(items.length)[1] - 1)
    Loop(liveness, step, Counter(0, items.length, 1, bounds)).emit()


def _unroll(items: Sequence[Any], iterate: Any, liveness: LoopLiveness) -> None:
    def step(item: Any) -> None:
        _set(NO_JUMP)
        iterate(item)
        _set({RUNNING: negation(_flag(LEAVING))})

    with pushed(context().frame.loops, liveness):
        first_length = len(items)
        for item in items:
            if len(items) > first_length + iteration.MOST_UNROLLED:
                fail("this list keeps growing as it is looped over")
            skip = functools.partial(_set, {RUNNING: False, LEAVING: True})
            branch(_flag(LEAVING), skip, functools.partial(step, item), liveness.head)
