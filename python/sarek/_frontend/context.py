"""The state of one translation, and how it fails."""

from __future__ import annotations

import linecache
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import CodeType
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from .._translation import CompileError, Guard, Launch, Options
from .._types import Type
from .ir import Block, Location, Value, Writer

if TYPE_CHECKING:
    from .outlines import Outline
    from .revisits import Forms
    from .source import FunctionNode
    from .storage import Storage
    from .values import Frame


@dataclass(frozen=True)
class DenseCopy:
    """Stands for a strided argument, so that it can take turns with dense arrays in a variable."""

    argument: int


@dataclass(frozen=True)
class ViewedRecord:
    """A place that reads records from an array, which are then written through."""

    location: Location


Origin = int | Location | DenseCopy | ViewedRecord
"""Where an array comes from: its number among the arguments, or the place that made it."""


class NotConstant(CompileError):
    """A value has to be known at compile time. Unrolling a loop may make it so."""


class TooDeep(CompileError):
    """No other type of a variable, and no other branch, can mend this."""


class Unreachable(Exception):
    """The code that is being written has raised an exception, and ends here."""


class Restart(Exception):
    """Some arrays that were tensors have to be buffers."""


@dataclass
class Body:
    """The body of an array op or of a derivative, which cannot touch the memory around it."""

    name: str
    around: Block


@dataclass
class Context:
    options: Options
    classify: Callable[[Any], Type] | None
    may_assume: bool
    may_guess: bool
    is_for_cpu: bool
    buffers: set[Origin]
    may_skip: bool

    writer: Writer = field(default_factory=Writer)
    frames: list[Frame] = field(default_factory=list)
    nodes: list[object] = field(default_factory=list)
    """The statements and expressions that are being evaluated."""
    steps: int = 0
    long_calls: dict[FunctionNode, dict[Outline, tuple[int, Any]]] = field(default_factory=dict)
    """The steps that each took, and its result."""
    has_skipped: bool = False
    """Some call was only counted, so what has been written is not the program."""
    bodies: list[Body] = field(default_factory=list)
    launch: Launch | None = None
    launch_sizes: tuple[Any, ...] = ()
    formulas: list[Storage] = field(default_factory=list)
    heap: dict[Storage, Any] = field(default_factory=dict)
    """The tensor that each array has become, if it has been written."""
    epoch: int = 0
    """Changes wherever a buffer may have."""
    failure: Exception | None = None
    can_unroll: bool = False
    """A loop around this code has a small, constant count."""
    postponed: list[CompileError] | None = None
    """Errors in a loop whose variables may yet get other types."""
    loop_forms: dict[Outline, tuple[Outline, Forms]] = field(default_factory=dict)
    syntax: dict[int, tuple[CodeType, FunctionNode]] = field(default_factory=dict)
    """Of each function that has been called, by the id of its code."""

    parameters: list[Value] = field(default_factory=list)
    array_count: int = 0
    are_all_buffers: bool = False
    overlapping: list[Storage] = field(default_factory=list)
    written: set[int] = field(default_factory=set)
    copies_back: dict[int, Callable[[], None]] = field(default_factory=dict)
    """What to do last, if an argument that has a `DenseCopy` is written."""
    captured: dict[int, tuple[Any, Type, Any]] = field(default_factory=dict)
    guards: dict[tuple[int, str | None], Guard] = field(default_factory=dict)
    has_assumed: bool = False
    has_guessed: bool = False
    has_scattered: bool = False
    """Some write to indexed places is better done in another way on the CPU."""
    types: dict[str, Type] = field(default_factory=dict)
    """What the text of each type stands for."""

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def body(self) -> Body | None:
        return self.bodies[-1] if self.bodies else None

    @property
    def in_kernel(self) -> bool:
        return self.launch is not None

    @property
    def may_write_arguments(self) -> bool:
        return bool(self.overlapping) or any(isinstance(origin, int) for origin in self.buffers)

    def guard(self, owner: Any, key: str | None, value: Any) -> None:
        self.guards[id(owner), key] = Guard(owner, key, value)

    def needs_buffers(self, origins: frozenset[Origin]) -> None:
        """Translates again with these arrays as buffers, unless they already are."""
        if not origins <= self.buffers:
            self.buffers |= origins
            raise Restart


_current: ContextVar[Context] = ContextVar("sarek translation")


def context() -> Context:
    return _current.get()


@contextmanager
def entered(new: Context) -> Iterator[Context]:
    token = _current.set(new)
    try:
        yield new
    finally:
        _current.reset(token)


_Item = TypeVar("_Item")


@contextmanager
def pushed(stack: list[_Item], item: _Item) -> Iterator[_Item]:
    stack.append(item)
    try:
        yield item
    finally:
        stack.pop()


def writer() -> Writer:
    return _current.get().writer


def new_block() -> Block:
    return Block(writer().block)


def emit(op: str, *result_types: str) -> list[Value]:
    return writer().emit(op, *result_types)


def pure(op: str, type: str, *, cheap: bool = False) -> Value:
    return writer().pure(op, type, cheap=cheap)


def fail(message: str, kind: type[Exception] = CompileError) -> NoReturn:
    context().failure = error = kind(located(message))
    raise error from None


def located(message: str) -> str:
    """A message with the user's line, and the calls that led to it."""
    here = writer().location
    lines = [f"{here}: {message}", *_excerpt(here)]
    shown = {here[:2]}
    for caller in (frame.caller for frame in reversed(context().frames[2:])):
        if caller[:2] not in shown:
            shown.add(caller[:2])
            lines += [f"{caller}: called from here", *_excerpt(caller)]
    return "\n".join(lines)


def _excerpt(location: Location) -> list[str]:
    line = linecache.getline(location.file, location.line).rstrip()
    code = line.lstrip()
    indent = len(line.encode()[: location.column - 1].decode(errors="ignore"))
    caret = " " * (indent - (len(line) - len(code))) + "^"
    return [f"    {code}", f"    {caret}"] if code else []
