"""Finds the syntax tree of a Python function, in a file, a notebook's cell or a command line."""

from __future__ import annotations
import __future__

import ast
import dis
import functools
import linecache
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType

from .._sources import file_of
from .context import context, fail

FunctionNode = ast.FunctionDef | ast.Lambda

_OPERATOR_OPCODES = {"BINARY_OP", "COMPARE_OP", "IS_OP", "CONTAINS_OP"}


def syntax_of(function: FunctionType) -> FunctionNode:
    code, known = function.__code__, context().syntax
    if id(code) not in known:
        known[id(code)] = code, _read_syntax(function)
    return known[id(code)][1]


def _read_syntax(function: FunctionType) -> FunctionNode:
    code = function.__code__
    if code.co_flags & sum(flag for flag, name in dis.COMPILER_FLAG_NAMES.items() if name in _LAZY):
        fail(f"'{function.__name__}' is a generator or a coroutine, which is not supported")
    for text in _texts(function):
        if node := _find(code, text):
            return node
    fail(
        f"the source of '{function.__name__}' cannot be found in {code.co_filename}, or has "
        "changed since it was loaded; define it in a file or a notebook"
    )


_LAZY = {"GENERATOR", "COROUTINE", "ASYNC_GENERATOR"}


def _texts(function: FunctionType) -> Iterator[str]:
    file = file_of(function.__code__)
    yield "".join(linecache.getlines(file, function.__globals__))
    linecache.checkcache(file)
    yield "".join(linecache.getlines(file, function.__globals__))
    if file == "<string>" and "-c" in sys.orig_argv[:-1]:
        yield sys.orig_argv[sys.orig_argv.index("-c") + 1]


@functools.lru_cache(maxsize=64)
def _parse(text: str, flags: int) -> tuple[list[FunctionNode], list[CodeType]]:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        tree = ast.parse(text)
        module = compile(tree, "", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError):
        return [], []
    return [node for node in ast.walk(tree) if isinstance(node, FunctionNode)], list(
        _nested(module)
    )


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _find(code: CodeType, text: str) -> FunctionNode | None:
    nodes, compiled = _parse(text, code.co_flags & __future__.annotations.compiler_flag)
    twins = [
        twin
        for twin in compiled
        if (twin.co_name, twin.co_firstlineno) == (code.co_name, code.co_firstlineno)
    ]
    # pytest rewrites the asserts in a test's functions, which then differ from their source.
    is_rewritten = any("@pytest_ar" in each.co_names for each in (code, *_nested(code)))
    if not any(is_rewritten or _essence(twin) == _essence(code) for twin in twins):
        return None
    candidates = [
        node
        for node in nodes
        if getattr(node, "name", "<lambda>") == code.co_name
        and min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        == code.co_firstlineno
    ]
    if len(candidates) > 1:
        candidates = [node for node in candidates if _is_body_of(node, code)][-1:]
    return candidates[0] if candidates else None


def _essence(code: CodeType) -> object:
    """What an edit changes, but compiling a statement apart from its file does not."""
    constants = [_essence(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    steps = [
        (step.opname, step.arg)
        for step in dis.get_instructions(code)
        if step.opname in _OPERATOR_OPCODES or step.opname.startswith(("LOAD_FAST", "UNARY"))
    ]
    return code.co_names, code.co_varnames, constants, steps


def _is_body_of(node: FunctionNode, code: CodeType) -> bool:
    """Tells apart the lambdas on one line. Of nested ones, this holds for the outer ones too."""
    body = node.body if isinstance(node, ast.Lambda) else node
    first, last = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    spans = [
        ((line, column), (end_line, end_column))
        for step in dis.get_instructions(code)
        if step.positions and not step.opname.startswith("RETURN")
        for line, end_line, column, end_column in [step.positions]
        if line and end_line and column is not None and end_column
    ]
    if not spans and isinstance(node, ast.Lambda):
        # From Python 3.12, a lambda that gives a constant has no step that shows where it is.
        alone = compile(ast.Expression(node), "", "eval")
        return any(_essence(c) == _essence(code) for c in alone.co_consts if type(c) is CodeType)
    return all(first <= start and end <= last for start, end in spans)
