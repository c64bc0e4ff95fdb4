"""Evaluates expressions, which writes their ops and gives their values."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._sources import file_of
from . import calls, host, iteration, limits, objects, operators, prelude, statements
from .arithmetic import negation
from .arrays import Array
from .context import context, fail, pushed, writer
from .control import NO_JUMP, branch
from .indexing import place_of
from .ir import Location
from .liveness import writes
from .scalars import Number, Scalar, convert, is_number, type_of
from .values import (
    SPENT,
    UNASSIGNED,
    Closure,
    Counted,
    Deferred,
    Frame,
    Items,
    List,
    Text,
    Variant,
    describe,
)
from .variants import narrowed, not_none, without

# fmt: off
OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.Pow: "power",
    ast.FloorDiv: "floor_divide", ast.Mod: "remainder", ast.MatMult: "matmul",
    ast.LShift: "left_shift", ast.RShift: "right_shift",
    ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor",
    ast.USub: "negative", ast.UAdd: "positive", ast.Invert: "invert",
    ast.Lt: "less", ast.LtE: "less_equal", ast.Eq: "equal",
    ast.Gt: "greater", ast.GtE: "greater_equal", ast.NotEq: "not_equal",
}
# fmt: on

_CONSUMERS = {
    "sum",
    "min",
    "max",
    "any",
    "all",
    "prod",
    "array",
    "asarray",
    "stack",
    "concatenate",
    "mean",
    "fsum",
}


class at:
    """Within it, ops and errors have the node's location. A generator would cost twice as much."""

    def __init__(self, node: ast.stmt | ast.expr | ast.pattern) -> None:
        self.now = now = context()
        self.outer, source = now.writer.location, now.frames[-1].source
        if not calls.is_ours(source):
            file = file_of(source.__code__)
            now.writer.location = Location(file, node.lineno, node.col_offset + 1)
        self.node = node

    def __enter__(self) -> None:
        limits.count_steps(self.now, 1)
        self.now.nodes.append(self.node)

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.now.nodes.pop()
        if not error:
            self.now.writer.location = self.outer


def evaluate(node: ast.expr) -> Any:
    with at(node):
        match node:
            case ast.Name(name):
                return _variable(name)
            case ast.Constant(value):
                return (
                    fail("complex numbers are not supported") if type(value) is complex else value
                )
            case ast.Attribute(owner, name):
                return objects.attribute(evaluate(owner), name)
            case ast.Subscript(container, key):
                return operators.get_item(evaluate(container), evaluate(key))
            case ast.Slice(lower, upper, step):
                return slice(*(part and evaluate(part) for part in (lower, upper, step)))
            case ast.BinOp(left, ast.Pow(), ast.UnaryOp(ast.USub()) as right):
                return operators.negative_power(evaluate(left), evaluate(right))
            case ast.BinOp(left, op, right):
                return operators.binary(OPERATORS[type(op)], evaluate(left), evaluate(right))
            case ast.UnaryOp(ast.Not()):
                return condition(node)
            case ast.UnaryOp(op, operand):
                return operators.unary(OPERATORS[type(op)], evaluate(operand))
            case ast.BoolOp(op, operands):
                return _short_circuit(isinstance(op, ast.And), operands, evaluate)
            case ast.Compare(left, ops, comparators):
                return _comparison(evaluate(left), list(zip(ops, comparators, strict=True)))
            case ast.IfExp(test, body, orelse):
                return choose(test, lambda: evaluate(body), lambda: evaluate(orelse))
            case ast.Call():
                return _call(node)
            case ast.Lambda():
                return closure(node)
            case ast.NamedExpr(target, value):
                if context().frame.node is None:
                    fail("':=' is not supported in a comprehension")
                statements.assign(target, result := evaluate(value))
                return result
            case ast.Tuple(items) | ast.Set(items):
                values = tuple(evaluate_all(items))
                return frozenset(calls.static(values)) if isinstance(node, ast.Set) else values
            case ast.List(items):
                return List(evaluate_all(items), writer().block)
            case ast.Dict(keys, values) if all(keys):
                pairs = zip(keys, values, strict=True)
                return {calls.static(evaluate(key)): evaluate(item) for key, item in pairs if key}
            case ast.GeneratorExp(item, generators):
                return _generator(item, generators)
            case ast.ListComp(item, generators):
                return List(iteration.unrolled(_generator(item, generators)), writer().block)
            case ast.JoinedStr(parts):
                return _text(parts)
        fail(f"this kind of expression ({type(node).__name__}) is not supported")


def evaluate_all(nodes: Sequence[ast.expr]) -> list[Any]:
    values: list[Any] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            values += iteration.unrolled(evaluate(node.value))
        else:
            values.append(evaluate(node))
    return values


def owner_of_target(node: ast.expr) -> Any:
    """Evaluates `bodies[i].pos` in `bodies[i].pos.x = 0` as a view, rather than as a record."""
    with at(node):
        if isinstance(node, ast.Attribute):
            return objects.attribute(owner_of_target(node.value), node.attr)
        if not isinstance(node, ast.Subscript):
            return not_none(evaluate(node))
        container, key = owner_of_target(node.value), evaluate(node.slice)
        if isinstance(container, Array):
            return place_of(container, key)
        return operators.get_item(container, key)


def _variable(name: str) -> Any:
    frame: Frame | None = context().frame
    while frame and name not in frame.variables:
        frame = frame.enclosing
    if frame is None:
        return host.look_up(name, context().frame.source)
    value = frame.variables[name]
    if value is UNASSIGNED:
        fail(f"the variable '{name}' has no value here")
    cases = value.cases.values() if isinstance(value, Variant) else [value]
    if any(case is SPENT for case in cases):
        fail(f"the iterator '{name}' can be used only once; use a tuple or an array")
    if isinstance(value, Items | Counted | Deferred):
        frame.variables[name] = SPENT
    if isinstance(value, Deferred):
        return value.start()
    message = f"UnboundLocalError: the variable '{name}' has no value here"
    return without(value, lambda case: case is UNASSIGNED, message)


def closure(node: ast.FunctionDef | ast.Lambda) -> Closure:
    frame, given = context().frame, node.args
    keywords = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    keyword_defaults = {
        argument.arg: evaluate(default) for argument, default in keywords if default
    }
    return Closure(node, frame.source, frame, tuple(evaluate_all(given.defaults)), keyword_defaults)


def _call(node: ast.Call) -> Any:
    if isinstance(node.func, ast.Attribute):
        with at(node.func):
            function = objects.method(evaluate(node.func.value), node.func.attr)
    else:
        function = evaluate(node.func)
    is_list = len(node.args) == 1 and isinstance(node.args[0], ast.ListComp)
    match node.args:
        case [ast.GeneratorExp(item, [first, *inner]) | ast.ListComp(item, [first, *inner])] if (
            inner and any(function is nestable for nestable in (sum, any, all))
        ):
            rest = ast.copy_location(
                (ast.ListComp if is_list else ast.GeneratorExp)(item, inner), node
            )
            arguments = [
                _generator(ast.copy_location(ast.Call(node.func, [rest], []), node), [first])
            ]
        # A list that is used up at once need not have a fixed length.
        case [ast.ListComp(item, generators), *others] if _is_consumer(function):
            rows: ast.expr = item
            if isinstance(item, ast.ListComp) and function in (np.array, np.asarray):
                rows = ast.copy_location(ast.Call(node.func, [item], []), item)
            arguments = [_generator(rows, generators), *evaluate_all(others)]
        case _:
            arguments = evaluate_all(node.args)
    keywords: dict[str, Any] = {}
    for keyword in node.keywords:
        value = evaluate(keyword.value)
        if keyword.arg is None and not isinstance(value, dict):
            fail(f"'**' needs a dict, not {describe(value)}")
        keywords |= {keyword.arg: value} if keyword.arg else value
    if is_list and (function is any or function is all) and not keywords:
        return calls.call(prelude.judge_each, [*arguments, function is any])
    return calls.call(function, arguments, keywords)


def _is_consumer(function: Any) -> bool:
    return getattr(function, "__name__", "") in _CONSUMERS and not calls.is_users(function)


# Conditions


def condition(node: ast.expr) -> Number:
    """The truth of an expression, whose parts need not then have a type in common."""
    with at(node):
        match node:
            case ast.BoolOp(op, operands):
                return _short_circuit(isinstance(op, ast.And), operands, condition)
            case ast.UnaryOp(ast.Not(), operand):
                return negation(condition(operand))
        return operators.truth(evaluate(node))


def choose(
    test: ast.expr,
    then: Callable[[], Any],
    otherwise: Callable[[], Any],
    live: frozenset[str] | None = None,
    holds: Number | None = None,
) -> Any:
    """A branch, on each side of which variants have only the cases that the test allows."""

    def side(outcome: bool, run: Callable[[], Any]) -> Any:
        narrow(test, outcome)
        return run()

    holds = condition(test) if holds is None else holds
    return branch(holds, lambda: side(True, then), lambda: side(False, otherwise), live)


def narrow(test: ast.expr, outcome: bool) -> None:
    variables = context().frame.variables

    def keep(node: ast.expr, is_possible: Callable[[Any], bool]) -> None:
        node = node.target if isinstance(node, ast.NamedExpr) else node
        if isinstance(node, ast.Name) and isinstance(variables.get(node.id), Variant):
            variables[node.id] = narrowed(variables[node.id], is_possible)

    match test:
        case ast.UnaryOp(ast.Not(), operand):
            narrow(operand, not outcome)
        case ast.BoolOp(op, operands) if isinstance(op, ast.And) == outcome:
            for place, operand in enumerate(operands):
                if not writes(*operands[place + 1 :]):
                    narrow(operand, outcome)
        case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
            keep(left, lambda case: (case is None) == (outcome == isinstance(op, ast.Is)))
        case ast.Call(ast.Name("isinstance") as name, [value, cls]) if evaluate(name) is isinstance:
            classes = evaluate(cls)
            keep(value, lambda case: objects.is_instance(case, classes) == outcome)
        case _ if outcome:
            keep(test, lambda case: case is not None)


def _is_bool(value: Any) -> bool:
    return is_number(value) and type_of(value).dtype.kind == "b"


def _short_circuit(is_and: bool, nodes: list[ast.expr], read: Callable[[ast.expr], Any]) -> Any:
    node, *others = nodes
    first = read(node)
    if not others:
        return first
    holds = operators.truth(first)

    def stop() -> Any:
        if _is_bool(first):
            return convert(not is_and, type_of(first))
        return first if is_and else narrowed(first, lambda case: case is not None)

    def go_on() -> Any:
        return _short_circuit(is_and, others, read)

    result = choose(node, go_on if is_and else stop, stop if is_and else go_on, holds=holds)
    return _restating(result, holds, is_and) if _is_bool(first) else result


def _restating(result: Any, first: Number, is_and: bool) -> Any:
    """A condition that came out of an `scf.if`, in a form from which the compiler learns bounds."""
    if isinstance(result, Scalar) and _is_bool(result) and not result.value.definition:
        return first & result if is_and else first | result
    return result


def _comparison(left: Any, links: list[tuple[ast.cmpop, ast.expr]]) -> Any:
    (op, node), *others = links
    right = evaluate(node)
    match op:
        case ast.Is() | ast.IsNot():
            result = operators.identical(left, right)
        case ast.In() | ast.NotIn():
            result = operators.contains(right, left)
        case _:
            result = operators.binary(OPERATORS[type(op)], left, right)
    if isinstance(op, ast.IsNot | ast.NotIn):
        result = negation(result)
    if not others:
        return result
    holds = operators.truth(result)
    return _restating(branch(holds, lambda: _comparison(right, others), lambda: False), holds, True)


# Comprehensions and f-strings


def _generator(item: ast.expr, generators: list[ast.comprehension]) -> tuple[Any, ...] | Counted:
    """A tuple if the lengths and conditions are constants."""
    items = iteration.iterate(evaluate(generators[0].iter))
    return _generate(context().frame, items, item, generators)


def deferred(node: ast.GeneratorExp) -> Deferred:
    outer, items = context().frame, iteration.iterate(evaluate(node.generators[0].iter))
    return Deferred(lambda: _generate(outer, items, node.elt, node.generators))


def _generate(
    outer: Frame,
    items: tuple[Any, ...] | Counted,
    item: ast.expr,
    generators: list[ast.comprehension],
) -> tuple[Any, ...] | Counted:
    location = writer().location
    generator, *inner = generators
    frame = Frame(outer.source, outer, location, {}, outer.liveness)

    def with_target(value: Any, run: Callable[[], Any]) -> Any:
        frame.variables = {**dict.fromkeys(writes(generator.target), UNASSIGNED), **NO_JUMP}
        with pushed(context().frames, frame):
            statements.assign(generator.target, value)
            return run()

    def passes() -> Number:
        return _short_circuit(True, generator.ifs, condition) if generator.ifs else True

    def narrowed_item() -> Any:
        for test in generator.ifs:
            narrow(test, True)
        return evaluate(item)

    if inner:
        kept = [x for x in iteration.unrolled(items) if calls.static(with_target(x, passes))]
        rows = [with_target(x, lambda: _generator(item, inner)) for x in kept]
        return Items(value for row in rows for value in iteration.unrolled(row))
    if isinstance(items, tuple):
        tests = [with_target(x, passes) for x in items]
        if not any(isinstance(test, Scalar) for test in tests):
            return Items(
                with_target(x, narrowed_item) for x, t in zip(items, tests, strict=True) if t
            )
    source = iteration.counted(items)
    if not generator.ifs:
        return Counted(source.length, lambda k: with_target(source.item(k), narrowed_item))
    return iteration.filtered(
        source, lambda x: with_target(x, passes), lambda x: with_target(x, narrowed_item)
    )


def _text(nodes: list[ast.expr]) -> str | Text:
    parts: list[Any] = []
    for node in nodes:
        if not isinstance(node, ast.FormattedValue):
            parts.append(evaluate(node))
            continue
        value = evaluate(node.value)
        style = calls.static(evaluate(node.format_spec)) if node.format_spec else ""
        if isinstance(value, Scalar | Text | tuple):
            parts += text_parts(value, style)
        else:
            shown = calls.evaluate_now(repr, value) if node.conversion == ord("r") else value
            parts.append(calls.evaluate_now(format, shown, style))
    return "".join(parts) if all(isinstance(part, str) for part in parts) else Text(parts)


def text_parts(value: Any, style: str = "") -> list[Any]:
    if isinstance(value, Text):
        return value.parts
    if isinstance(value, tuple):
        inside = [part for item in value for part in (", ", *text_parts(item))][1:]
        return ["(", *inside, ",)" if len(value) == 1 else ")"]
    return [(value, style)] if isinstance(value, Scalar) else [str(calls.static(value))]
