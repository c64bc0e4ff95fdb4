"""Which variables may still be read, at each statement.

Only those pass through branches and loops, so a temporary may have another type in each.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Names = frozenset[str]

_CALLS_AT_ONCE = {"map", "tabulate", "reduce", "scan", "filter", "hist"}
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.GeneratorExp, ast.DictComp, ast.SetComp)


@dataclass(eq=False)
class LoopLiveness:
    names: Names
    """All that the loop reads or writes."""
    head: Names = frozenset()
    """Where an iteration is about to start."""
    after: Names = frozenset()
    """Where `break` leads."""
    has_break: bool = False


def reads(*nodes: ast.AST | None) -> Names:
    return frozenset(name for node in nodes if node for name in _reads(node))


def _reads(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    found = {name for child in ast.iter_child_nodes(node) for name in _reads(child)}
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        found.add(node.target.id)
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        return found - local_names(node) | reads(*node.args.defaults, *node.args.kw_defaults)
    if generators := getattr(node, "generators", None):
        return found - writes(*(each.target for each in generators)) | _reads(generators[0].iter)
    return found


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _in_scope(child)


def writes(*nodes: ast.AST) -> Names:
    found: set[str | None] = set()
    for node in (inner for outer in nodes for inner in _in_scope(outer)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.MatchAs | ast.MatchStar):
            found.add(node.name)
        elif isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
    return frozenset(name for name in found if name)


def local_names(function: ast.FunctionDef | ast.Lambda) -> Names:
    body = function.body if isinstance(function.body, list) else [function.body]
    given = function.args
    arguments = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return writes(*body) | {argument.arg for argument in arguments if argument}


def _read_at_any_time(body: Sequence[ast.AST]) -> Names:
    """What a nested function reads, unless it is called where it stands."""
    nodes = [node for statement in body for node in _in_scope(statement)]
    used_at_once = {
        argument
        for node in nodes
        if isinstance(node, ast.Call)
        for argument in node.args
        if isinstance(argument, ast.GeneratorExp)
        or getattr(node.func, "attr", getattr(node.func, "id", "")) in _CALLS_AT_ONCE
    }
    lazy = (ast.FunctionDef, ast.Lambda, ast.GeneratorExp)
    return reads(*(node for node in nodes if isinstance(node, lazy) and node not in used_at_once))


def is_endless(loop: ast.AST) -> bool:
    test = loop.test if isinstance(loop, ast.While) else None
    return isinstance(test, ast.Constant) and bool(test.value)


class Liveness:
    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.after: dict[ast.stmt, Names] = {}
        self.loops: dict[ast.stmt, LoopLiveness] = {}
        self._always = _read_at_any_time(body)
        self._around: list[LoopLiveness] = []
        self._before_all(body, frozenset())

    def _before_all(self, statements: Sequence[ast.stmt], live: Names) -> Names:
        for statement in reversed(statements):
            self.after[statement] = live = live | self._always
            live = self._before(statement, live)
        return live | self._always

    def _before(self, statement: ast.stmt, live: Names) -> Names:
        match statement:
            case ast.If(test, body, orelse):
                return _through(test, self._before_all(body, live) | self._before_all(orelse, live))
            case ast.For() | ast.While():
                return self._before_loop(statement, live)
            case ast.Match(subject, cases):
                for case in reversed(cases):
                    inside = self._before_all(case.body, self.after[statement]) | reads(case.guard)
                    is_last = isinstance(case.pattern, ast.MatchAs) and not case.pattern.pattern
                    otherwise = frozenset() if is_last and not case.guard else live
                    live = inside - writes(case.pattern) | reads(case.pattern) | otherwise
                return live | reads(subject)
            case ast.Break():
                self._around[-1].has_break = True
                return self._around[-1].after
            case ast.Continue():
                return self._around[-1].head
            case ast.Return() | ast.Raise():
                return reads(statement)
            case ast.Assign(targets):
                return live - writes(*targets) | reads(statement)
            case ast.AnnAssign(target, _, value) if value:
                return live - writes(target) | reads(target, value)
            case ast.FunctionDef() | ast.Import() | ast.ImportFrom():
                return live - writes(statement) | reads(statement)
        return live | reads(statement)

    def _before_loop(self, statement: ast.For | ast.While, live: Names) -> Names:
        if statement not in self.loops:
            self.loops[statement] = LoopLiveness(reads(statement) | writes(statement))
        loop = self.loops[statement]
        loop.after = live
        finished = self._before_all(statement.orelse, live)
        self._around.append(loop)
        while True:
            inside = self._before_all(statement.body, loop.head)
            if isinstance(statement, ast.For):
                head = inside - writes(statement.target) | reads(statement.target) | finished
            else:
                head = (
                    inside if is_endless(statement) else _through(statement.test, inside | finished)
                )
            if head <= loop.head:
                break
            loop.head |= head
        self._around.pop()
        return loop.head | reads(getattr(statement, "iter", None))


def _through(test: ast.expr, live: Names) -> Names:
    """What is live before a condition, which may start with an assignment that is sure to run."""
    first = test.left if isinstance(test, ast.Compare) else test
    assigned = {first.target.id} if isinstance(first, ast.NamedExpr) else set()
    return live - assigned | reads(test)
