"""The entry function: its arguments and results, and starting again when arrays need buffers."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from .._sources import file_of
from .._translation import ENTRY, THE_CALL, CompileError, Launch, Options, Translation
from .._types import FLOAT, ArrayType, RecordType, StaticType, TupleType, Type, VariantType
from . import calls, host, kernels, limits
from .arithmetic import equal
from .arrays import Array
from .context import (
    Context,
    Origin,
    Restart,
    Unreachable,
    emit,
    entered,
    fail,
    located,
    new_block,
)
from .control import NO_JUMP
from .ir import Location, Value, parameters, typed, types
from .liveness import Liveness
from .nests import full, tensor_of
from .scalars import (
    ANY_SIZE,
    INT32,
    Scalar,
    bounded,
    convert,
    is_float,
    is_number,
    ssa,
    strong,
    type_of,
)
from .storage import Buffer
from .values import Frame, Local, Record, Variant, describe


@dataclass(frozen=True)
class Request:
    function: Any
    arguments: tuple[Type, ...]
    options: Options
    launch: Launch | None
    keywords: tuple[str, ...]
    classify: Callable[[Any], Type] | None
    may_assume: bool = True
    may_guess: bool = True
    boxes_scalars: bool = False
    is_for_cpu: bool = False

    def translate(self, buffers: set[Origin]) -> Translation:
        with suppress(RecursionError):
            return self._translate(buffers, is_deep=False)
        with limits.deep_recursion():
            return self._translate(buffers, is_deep=True)

    def _translate(self, buffers: set[Origin], is_deep: bool) -> Translation:
        may_skip = True
        while True:
            now = Context(
                self.options,
                self.classify,
                self.may_assume,
                self.may_guess,
                self.is_for_cpu,
                set(buffers),
                may_skip,
            )
            try:
                translation = self._attempt_in(now, is_deep)
                if not now.has_skipped:
                    return translation
            except Restart:
                if not now.has_skipped:
                    buffers |= now.buffers
                    continue
            except Exception as error:
                is_final = limits.is_too_long(now) or isinstance(error, RecursionError)
                if is_final or not now.has_skipped:
                    raise
            may_skip = False

    def _attempt_in(self, now: Context, is_deep: bool) -> Translation:
        with entered(now):
            try:
                return self._attempt(now)
            except RecursionError:
                if is_deep:
                    limits.refuse_nesting()
                raise
            except (TypeError, ValueError, AttributeError, LookupError, OverflowError) as error:
                # A function of Python's or NumPy's has refused the user's constants.
                if isinstance(error, CompileError) or error is now.failure:
                    raise
                raise CompileError(located(f"this cannot be compiled: {error}")) from error

    def _attempt(self, now: Context) -> Translation:
        now.writer.location = _location([self.function, *self.arguments])
        caller: Any = Request.translate
        now.frames.append(Frame(caller, None, now.writer.location, dict(NO_JUMP), Liveness([])))
        now.are_all_buffers = self.launch is not None
        rank = self.launch.rank if self.launch else 0
        *arguments, given_sizes = host.arguments(*self.arguments, TupleType((type_of(0),) * rank))
        sizes = [bounded(size, *ANY_SIZE) for size in given_sizes]
        with now.writer.inside(new_block()) as body:
            results: list[Value] = []
            result_type = _returned(self._run(arguments, sizes), results, self.boxes_scalars)
            for number in sorted(now.written & set(now.copies_back)):
                now.copies_back[number]()
            emit(f"func.return {typed(results)}")
        now.writer.splice(body)
        header = f"func.func @{ENTRY}({parameters(now.parameters)}) -> ({types(results)})"
        now.writer.define(header, now.writer.prologue)

        buffers = frozenset(now.buffers)

        def again(**changes: Any) -> Callable[[], Translation]:
            return lambda: dataclasses.replace(self, **changes).translate(set(buffers))

        return Translation(
            now.writer.text(),
            result_type,
            frozenset(now.written),
            tuple((array, type) for array, type, _ in now.captured.values()),
            tuple(now.guards.values()),
            again(may_assume=False, may_guess=False) if now.has_assumed else None,
            again(may_guess=False) if now.has_guessed else None,
            again(boxes_scalars=True),
            again(is_for_cpu=True) if now.has_scattered else None,
        )

    def _run(self, arguments: list[Any], sizes: Sequence[Scalar]) -> Any:
        count = len(arguments) - len(self.keywords)
        keywords = dict(zip(self.keywords, arguments[count:], strict=True))

        def call() -> Any:
            return calls.call(host.lift(self.function), arguments[:count], keywords)

        if self.launch:
            name = getattr(self.function, "__name__", "kernel")
            return kernels.run_kernel(name, call, self.launch, tuple(sizes))
        try:
            return call()
        except Unreachable:
            return None


def _location(candidates: Sequence[Any]) -> Location:
    """Where the first of the user's functions among these is."""
    for candidate in candidates:
        candidate = candidate.value if isinstance(candidate, StaticType) else candidate
        while not isinstance(candidate, FunctionType) and (inner := _wrapped(candidate)):
            candidate = inner
        if calls.is_users(candidate) and not calls.is_ours(candidate):
            return Location(file_of(candidate.__code__), candidate.__code__.co_firstlineno, 1)
    return Location(THE_CALL, 1, 1)


def _wrapped(callable: Any) -> Any:
    found = (
        getattr(callable, name, None) for name in ("__wrapped__", "__func__", "func", "function")
    )
    return next((each for each in found if each is not None), None)


def _own_buffer(array: Array, results: list[Value]) -> Value | None:
    """The memory of an array that nothing else can see, which need not be copied to be returned."""
    buffer = array.storage
    if not isinstance(buffer, Buffer) or buffer.arguments or buffer.aliases or not array.is_whole:
        return None
    return None if buffer.memref in results else buffer.memref


def _returned(value: Any, results: list[Value], boxes: bool = False) -> Type:
    """Adds the leaves of a value to the results, and gives its type."""
    match value:
        case Array():
            results.append(_own_buffer(value, results) or tensor_of(value))
            return ArrayType(value.element, value.rank)
        case tuple() | list():
            return TupleType(tuple(_returned(item, results, boxes) for item in value))
        case Record(cls, fields):
            return RecordType(
                cls, tuple((name, _returned(x, results)) for name, x in fields.items())
            )
        case Variant(tag, cases):
            place = sum(
                convert(equal(tag, key), INT32) * number for number, key in enumerate(cases)
            )
            results.append(ssa(place, INT32))
            return VariantType(tuple(_returned(case, results) for case in cases.values()))
        case Local() | dict() | slice():
            fail(f"a compiled function cannot return {describe(value)}")
    if not is_number(value):
        return StaticType(value)
    type = type_of(value)
    returned = strong(type) if is_float(type) and type != FLOAT else type
    # A tensor of rank 0 would be filled by the host.
    is_boxed = boxes and not returned.weak
    results.append(tensor_of(full((1,), value, returned)) if is_boxed else ssa(value, type))
    return returned
