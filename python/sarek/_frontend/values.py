"""The kinds of value that an expression can have, beside numbers and arrays.

A tuple is a Python tuple of values. Whatever else is known at compile time, such as a function, a
class, a string or None, is just that object.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from types import FunctionType
from typing import TYPE_CHECKING, Any

from .._types import ArrayType, RecordType, ScalarType, StaticType, TupleType, VariantType
from .context import ViewedRecord, writer
from .ir import Block, Location
from .scalars import Number, is_float, is_number, type_of

if TYPE_CHECKING:
    from .liveness import Liveness, LoopLiveness


@dataclass(frozen=True, repr=False)
class Marker:
    description: str

    def __repr__(self) -> str:
        return self.description


UNASSIGNED = Marker("a variable with no value")
ABSENT = Marker("a value that nothing reads")
SPENT = Marker("an iterator that has been used")
STALE = Marker("an array that may have been written through another")


@dataclass(eq=False)
class Record:
    """An instance of a dataclass or a named tuple, or an element of a structured array."""

    cls: type | None
    fields: dict[str, Any]
    unfinished_in: Block | None = None
    """The block in which its `__init__` is running."""
    read_at: ViewedRecord | None = None


@dataclass(eq=False)
class Variant:
    """One of several values of different kinds. `tag` is the key of the present one."""

    tag: Number
    cases: dict[int, Any]


@dataclass(eq=False)
class Local:
    """Something that may refer to SSA values, and so cannot leave the block that made it."""

    block: Block = field(default_factory=lambda: writer().block, kw_only=True, repr=False)


class List(list[Any]):
    """A list of a fixed length. Only the block that made it may change it.

    It is fixed for good once a copy may stand for it: where paths meet.
    """

    def __init__(self, items: Iterable[Any], block: Block | None) -> None:
        super().__init__(items)
        self.block = block


class Items(tuple[Any, ...]):
    """An iterator whose length is a constant."""


@dataclass(eq=False)
class Counted(Local):
    """An iterable whose length is known only at run time."""

    length: Number
    item: Callable[[Number], Any]
    keeps: Callable[[Number], Number] | None = None


@dataclass(eq=False)
class Deferred(Local):
    """A generator in a variable. It sees the variables and arrays of the place where it is used."""

    start: Callable[[], Any]


@dataclass(eq=False)
class Range(Local):
    start: Number
    stop: Number
    step: Number


@dataclass(eq=False)
class Text(Local):
    """An f-string: strings, and pairs of a run-time number and its format."""

    parts: list[str | tuple[Number, str]]


@dataclass(eq=False)
class Builtin(Local):
    """A function of the front end's own, which takes and gives values."""

    function: Callable[..., Any]
    name: str


@dataclass(eq=False, repr=False)
class Closure(Local):
    """A function's syntax, and where it finds the names that are not its own."""

    node: ast.FunctionDef | ast.Lambda
    source: FunctionType
    """The Python function that this is, or that it is nested in."""
    enclosing: Frame | None
    defaults: tuple[Any, ...]
    keyword_defaults: dict[str, Any]

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")


@dataclass(eq=False, repr=False)
class Frame:
    """One call of a function, or one comprehension."""

    source: FunctionType
    enclosing: Frame | None
    caller: Location
    variables: dict[str, Any]
    liveness: Liveness
    node: ast.AST | None = None
    loops: list[LoopLiveness] = field(default_factory=list)


def items_of(value: Any) -> tuple[Any, ...] | None:
    """The items of a tuple, a list or a named tuple."""
    if isinstance(value, tuple | list):
        return tuple(value)
    if isinstance(value, Record) and (value.cls is None or issubclass(value.cls, tuple)):
        return tuple(value.fields.values())
    return None


def describe(value: Any) -> str:
    """A value or a type, as an error message names it."""
    match value:
        case ScalarType(dtype, weak):
            if not weak:
                return dtype.name
            return "float" if is_float(value) else "bool" if dtype.kind == "b" else "int"
        case StaticType(static):
            return describe(static)
        case TupleType(items):
            return f"({', '.join(map(describe, items))})"
        case tuple() | list():
            return f"({', '.join(map(describe, value))})"
        case Record(cls) | RecordType(cls):
            return cls.__name__ if cls else "a record"
        case VariantType(cases):
            return " | ".join(map(describe, cases))
        case Variant():
            return " | ".join(map(describe, value.cases.values()))
        case Closure() | Builtin():
            return f"the function '{value.name}'"
        case Counted():
            return "an iterator"
        case Range():
            return "a range"
        case None | Marker():
            return repr(value)
        case str() | Text():
            return "a string"
    if is_number(value):
        return describe(type_of(value))
    if isinstance(value, ArrayType) or hasattr(type(value), "rank"):
        return f"a {value.rank}-D array of {describe(value.element)}"
    name = getattr(value, "__name__", None)
    return f"'{name}'" if isinstance(name, str) else f"a value of type {type(value).__name__}"
