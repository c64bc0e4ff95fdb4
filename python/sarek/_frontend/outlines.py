"""Values without their identities. Code that starts from equal outlines is translated alike."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .arrays import Array
from .context import context
from .liveness import reads
from .scalars import Scalar, is_number
from .storage import Storage
from .values import STALE, Closure, Frame, Record, Variant


def variables_named(names: Iterable[str], innermost: Frame | None) -> dict[str, Any]:
    """Those of the names that are local to a frame, or to one that encloses it."""
    found = {}
    for name in sorted(names):
        frame = innermost
        while frame and name not in frame.variables:
            frame = frame.enclosing
        if frame:
            found[name] = frame.variables[name]
    return found


class Outline:
    """Types, bounds and constants are kept. SSA values and storages become their numbers."""

    def __init__(self, value: Any) -> None:
        self.numbered: list[object] = []
        self._numbers: dict[int, int] = {}
        now = context()
        self._key = now.in_kernel, bool(now.bodies), now.options.default_float, self._of(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outline) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def _number(self, thing: object) -> int:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self.numbered)
            self.numbered.append(thing)
        return self._numbers[id(thing)]

    def _of(self, value: Any) -> object:
        match value:
            case Scalar():
                return self._number(value.value), value.type, value.bounds
            case int():
                return type(value), value
            case _ if is_number(value) or isinstance(value, str):
                return type(value), repr(value)
            case tuple() | list():
                return type(value), *map(self._of, value)
            case dict():
                return dict, *map(self._of, value.items())
            case Record():
                return value.cls, self._of(value.fields)
            case Variant():
                return Variant, self._of((value.tag, value.cases))
            case Array():
                return Array, self._of((value.storage, value.origin, value.axes, value.path))
            case Storage():
                kind = type(value), value.element, value.origins, value.read_only
                state = context().heap.get(value) is STALE, len(value.aliases)
                return self._number(value), kind, state, self._of(value.shape)
            case Closure() if id(value) in self._numbers:
                return self._number(value)
            case Closure():
                function = self._number(value), value.node, value.source
                names = reads(value.node) if value.enclosing else ()
                free = variables_named(names, value.enclosing)
                return function, self._of((value.defaults, value.keyword_defaults, free))
        # Numbering it keeps it alive, so that nothing else gets its id.
        return self._number(value), id(value)
