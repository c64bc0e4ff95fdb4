"""Branches and loops, as `scf` ops that carry the variables and arrays which they change.

`scf` has no jumps. So `break`, `continue` and `return` set hidden variables, and what follows runs
under a branch on them. They are constants, and cost nothing, until paths that differ in them meet.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .._translation import CompileError
from .._types import BOOL, INT, StaticType
from . import revisits
from .arithmetic import choose, negation
from .context import TooDeep, Unreachable, context, emit, fail, new_block, writer
from .forms import Form, build, changed_type, flatten, form_of, settle, widen
from .ir import Block, Value, parameters, typed, types
from .joins import Sharing, link, sharing
from .liveness import LoopLiveness, Names
from .outlines import Outline, variables_named
from .scalars import Bounds, Number, Scalar, ssa
from .storage import Storage, Tensor
from .values import ABSENT, UNASSIGNED, describe

RUNNING = "<running>"
"""No jump is under way."""
LEAVING = "<leaving>"
"""The jump is a `break` or a `return`."""
RETURNED = "<returned>"
RESULT = "<result>"
_VALUE = "<value>"

NO_JUMP = {RUNNING: True, LEAVING: False, RETURNED: False}

Key = str | Storage
State = dict[Key, Any]
"""The variables of the present call, and the heap."""

_MOST_SPECULATED_OPS = 6
_MOST_PASSES = 64


def save() -> State:
    return dict([*context().frame.variables.items(), *context().heap.items()])


def restore(state: State) -> None:
    context().frame.variables = {key: x for key, x in state.items() if isinstance(key, str)}
    context().heap = {key: x for key, x in state.items() if isinstance(key, Storage)}


def _read(state: State | None, key: Key, live: Names | None) -> Any:
    """A value at the end of a path, or ABSENT if nothing can read it by way of that path."""
    if state is None:
        return ABSENT
    if isinstance(key, Storage):
        return state.get(key, key.initial if isinstance(key, Tensor) else None)
    if key.startswith("<") or live is None:
        return state.get(key, ABSENT)
    is_live = state[RUNNING] is not False and key in live
    if state[RUNNING] is not True and state[RETURNED] is not True and context().frame.loops:
        loop = context().frame.loops[-1]
        is_live |= state[LEAVING] is not True and key in loop.head
        is_live |= state[LEAVING] is not False and key in loop.after
    return state[key] if is_live else ABSENT


def _keys(*states: State | None) -> list[Key]:
    keys = dict.fromkeys(key for state in states for key in state or ())
    return [key for key in keys if isinstance(key, str) or writer().sees(key.block)]


def _widened(key: Key, form: Form | None, *values: Any) -> Form | None:
    try:
        for value in values:
            if value is not ABSENT:
                form = widen(form, form_of(value))
        return form and settle(form)
    except CompileError as error:
        subject = {RESULT: "the result", _VALUE: "the value"}.get(str(key), f"'{key}'")
        raise type(error)(str(error).replace(": this is ", f": {subject} is ", 1)) from None


@dataclass
class _Path:
    block: Block
    state: State | None
    """None if the path ends in an exception."""
    live: Names | None

    def values(self, forms: dict[Key, Form]) -> list[tuple[Any, Form]]:
        return [(_read(self.state, key, self.live), form) for key, form in forms.items()]

    def flatten(self, forms: dict[Key, Form]) -> list[Value]:
        outside = save()
        restore(self.state or outside)
        with writer().inside(self.block):
            flat = [leaf for value, form in self.values(forms) for leaf in flatten(value, form)]
        restore(outside)
        return flat


def _follow(start: State, block: Block, run: Callable[[], Any]) -> State | None:
    restore(start)
    with writer().inside(block):
        try:
            value = run()
        except Unreachable:
            return None
        except CompileError as error:
            postponed = context().postponed
            if postponed is None or isinstance(error, TooDeep):
                raise
            postponed.append(error)
            return None
    return {**save(), _VALUE: value}


def _built(forms: dict[Key, Form], supply: Callable[[str], Value], shared: Sharing) -> State:
    state = {key: build(form, supply) for key, form in forms.items()}
    link([(state[key], form) for key, form in forms.items()], shared)
    return state


def _taking(values: list[Value]) -> Callable[[str], Value]:
    remaining = iter(values)
    return lambda _: next(remaining)


def branch(
    condition: Number,
    then: Callable[[], Any],
    otherwise: Callable[[], Any],
    live: Names | None = None,
) -> Any:
    """Runs one of two functions, and gives its value. `live` is what is read afterwards."""
    if not isinstance(condition, Scalar):
        return then() if condition else otherwise()
    start, location = save(), writer().location
    paths = []
    for run in (then, otherwise):
        block = new_block()
        paths.append(_Path(block, _follow(start, block, run), live))
    writer().location = location

    merged: State = {}
    forms: dict[Key, Form] = {}
    for key in _keys(*(path.state for path in paths)):
        values = [x for path in paths if (x := _read(path.state, key, live)) is not ABSENT]
        if key in start and all(
            path.state is None or path.state.get(key) is start[key] for path in paths
        ):
            merged[key] = start[key]
        elif values:
            forms[key] = _widened(key, None, *values)
        else:
            merged[key] = UNASSIGNED

    results = _emit_if(ssa(condition, BOOL), paths, [path.flatten(forms) for path in paths])
    if all(path.state is None for path in paths):
        raise Unreachable("an exception")
    shared: Sharing = set().union(*(sharing(path.values(forms)) for path in paths))
    merged |= _built(forms, _taking(results), shared)
    value = merged.pop(_VALUE)
    restore(merged)
    return value


def _emit_if(condition: Value, paths: list[_Path], yielded: list[list[Value]]) -> list[Value]:
    blocks = [path.block for path in paths]
    is_cheap = all(b.is_cheap and len(b.lines) <= _MOST_SPECULATED_OPS for b in blocks)
    if is_cheap and not any("<" in value.type for value in yielded[0]):
        for block in blocks:
            writer().splice(block)
        return [choose(condition, a, b) for a, b in zip(*yielded, strict=True)]
    for block, values in zip(blocks, yielded, strict=True):
        with writer().inside(block):
            emit(f"scf.yield {typed(values)}")
    op = f"scf.if {condition} -> ({types(yielded[0])}) {blocks[0].text()} else {blocks[1].text()}"
    return emit(op, *(value.type for value in yielded[0]))


@dataclass
class Counter:
    """Counts from `start` up to `stop`, by a positive `step`."""

    start: Number
    stop: Number
    step: Number
    bounds: Bounds


class Loop:
    """A loop is written again and again, until the forms of what it carries stop changing.

    The first pass carries nothing. That is how `total = 0` gets the type of what is added to it.
    A loop within another may begin with what it found in an earlier pass of that one.
    """

    def __init__(
        self,
        liveness: LoopLiveness,
        body: Callable[[Number], None],
        counter: Counter | None = None,
        test: Callable[[], Number] = lambda: True,
    ) -> None:
        self.liveness, self.body, self.counter, self.test = liveness, body, counter, test
        self.location = writer().location
        self.entry = _Path(writer().block, save(), liveness.head)
        self.forms: dict[Key, Form] = {}
        self.shared: Sharing = set()

    def emit(self) -> None:
        now = context()
        start = None if now.postponed is None else self._outline()
        outer, now.postponed = now.postponed, []
        now.frame.loops.append(self.liveness)
        try:
            if start and self._holds_entry(recalled := revisits.recall(start)):
                self.forms = recalled
            for _ in range(_MOST_PASSES):
                now.postponed.clear()
                now.epoch += 1
                if self._attempt():
                    if start:
                        revisits.record(start, self.forms)
                    return
            fail("the type of a variable keeps changing round this loop")
        except CompileError as error:
            raise (now.postponed or [error])[0] from None
        finally:
            now.postponed = outer
            now.frame.loops.pop()

    def _outline(self) -> Outline:
        frame = context().frame
        seen = variables_named(self.liveness.names | {RESULT}, frame)
        return Outline((self.liveness, frame.source, seen))

    def _holds_entry(self, forms: dict[Key, Form]) -> bool:
        return all(
            value is ABSENT or widen(form, form_of(value)) == form
            for value, form in self.entry.values(forms)
        )

    def _enter(self, block: Block, values: list[Value]) -> State:
        """The state at the start of a region, which gets the carried values."""

        def supply(type: str) -> Value:
            values.append(writer().value(type))
            return values[-1]

        with writer().inside(block):
            return {**(self.entry.state or {}), **_built(self.forms, supply, self.shared)}

    def _attempt(self) -> bool:
        may_leave = self.forms.get(LEAVING, StaticType(False)) != StaticType(False)
        is_counted = self.counter is not None and not may_leave
        self.shared |= sharing(self.entry.values(self.forms))
        header, body = new_block(), new_block()
        header_values: list[Value] = []
        body_values: list[Value] = []
        header_index, index = (self._index(block) for block in (header, body))

        changes: list[tuple[State, _Path]] = []
        if not is_counted:
            start = self._enter(header, header_values)
            tested = _Path(
                header, _follow(start, header, lambda: self._goes_on(header_index)), None
            )
            changes.append((start, tested))
        start = self._enter(body, body_values)
        start.update(NO_JUMP.items())
        end = _Path(body, None, self.liveness.head)
        if is_counted or (tested.state and tested.state[_VALUE] is not False):
            end.state = _follow(start, body, lambda: self._iterate(index))
        changes.append((start, end))
        writer().location = self.location

        before = dict(self.forms)
        for start, path in changes:
            self._widen(start, path)
        if self.forms != before:
            self.shared = set()
            return False
        shared = self.shared.union(*(sharing(path.values(self.forms)) for _, path in changes))
        if shared != self.shared:
            self.shared = shared
            return False
        if postponed := context().postponed:
            raise postponed[0]
        self._check_types(end)

        restore(self.entry.state or {})
        initial, following = self.entry.flatten(self.forms), end.flatten(self.forms)
        if is_counted:
            results = self._emit_for(index, initial, body_values, body, following)
        else:
            indices = [header_index, index]
            results = self._emit_while(
                indices, initial, header_values, tested, body_values, body, following
            )
        self._leave(results)
        return True

    def _index(self, block: Block) -> Number:
        return self.counter and Scalar(writer().value("index", block), INT, self.counter.bounds)

    def _goes_on(self, index: Number) -> Number:
        staying = negation(context().frame.variables[LEAVING])
        if self.counter:
            return staying & (Scalar(index.value, INT) < self.counter.stop)
        return branch(staying, self.test, lambda: False)

    def _iterate(self, index: Number) -> None:
        self.body(index)
        variables = context().frame.variables
        variables[RUNNING] = negation(variables[LEAVING])

    def _changed(self, start: State, path: _Path) -> Iterator[Key]:
        for key in _keys(path.state):
            if key not in (_VALUE, RUNNING) and (path.state or {})[key] is not start.get(
                key, ABSENT
            ):
                yield key

    def _widen(self, start: State, path: _Path) -> None:
        for key in self._changed(start, path):
            value = _read(path.state, key, path.live)
            if value is not ABSENT:
                first = _read(self.entry.state, key, self.entry.live)
                self.forms[key] = _widened(key, self.forms.get(key), first, value)

    def _check_types(self, end: _Path) -> None:
        for key, form in self.forms.items():
            first = _read(self.entry.state, key, self.entry.live)
            last = _read(end.state, key, end.live)
            if isinstance(key, str) and first is not ABSENT and last is not ABSENT:
                for later in (form, form_of(last)):
                    if change := changed_type(form_of(first), later):
                        old, new = map(describe, change)
                        fail(f"'{key}' changes type round this loop, from {old} to {new}")

    def _emit_for(
        self,
        index: Scalar,
        initial: list[Value],
        carried: list[Value],
        body: Block,
        last: list[Value],
    ) -> list[Value]:
        assert self.counter
        start, stop, step = map(ssa, (self.counter.start, self.counter.stop, self.counter.step))
        with writer().inside(body):
            emit(f"scf.yield {typed(last)}")
        carrying = (
            f" iter_args({_pairs(carried, initial)}) -> ({types(initial)})" if initial else ""
        )
        op = f"scf.for {index.value} = {start} to {stop} step {step}{carrying} {body.text()}"
        return emit(op, *(value.type for value in initial))

    def _emit_while(
        self,
        indices: list[Number],
        initial: list[Value],
        tested_values: list[Value],
        tested: _Path,
        body_values: list[Value],
        body: Block,
        last: list[Value],
    ) -> list[Value]:
        passed = tested.flatten(self.forms)
        if self.counter:
            initial = [*initial, ssa(self.counter.start)]
            tested_values, passed = [*tested_values, indices[0].value], [*passed, indices[0].value]
            body_values = [*body_values, indices[1].value]
            with writer().inside(body):
                last = [*last, ssa(indices[1] + self.counter.step)]
        with writer().inside(tested.block):
            condition = ssa(tested.state[_VALUE] if tested.state else False, BOOL)
            emit(f"scf.condition({condition}) {typed(passed)}")
        with writer().inside(body):
            emit(f"scf.yield {typed(last)}")
        signature = f"({types(initial)}) -> ({types(initial)})"
        label = f"^body({parameters(body_values)}):\n" if initial else ""
        op = f"scf.while ({_pairs(tested_values, initial)}) : {signature} {tested.block.text()}"
        return emit(f"{op} do {body.text(label)}", *(value.type for value in initial))

    def _leave(self, results: list[Value]) -> None:
        state = dict(self.entry.state or {})
        state |= _built(self.forms, _taking(results), self.shared)
        context().epoch += 1
        restore(state)


def _pairs(arguments: list[Value], initial: list[Value]) -> str:
    return ", ".join(f"{a} = {b}" for a, b in zip(arguments, initial, strict=True))
