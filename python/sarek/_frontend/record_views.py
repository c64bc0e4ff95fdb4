"""Records that are written through, as in `body = bodies[i]; body.mass = 0`.

A record that is read from an array is a copy, which notes where it was read. If a field of it is
assigned, the translation starts again, and that place gives a view instead.
"""

from __future__ import annotations

from typing import Any

from .._types import RecordType
from .arrays import Array, decayed
from .context import ViewedRecord, context, fail, writer
from .forms import form_of
from .values import Record


class RecordView(Record):
    def __init__(self, place: Array, type: RecordType) -> None:
        self.place, self.cls = place, type.cls
        self._names = [name for name, _ in type.fields]

    @property
    def fields(self) -> dict[str, Any]:  # type: ignore[override]
        return {name: _viewed(self.place.field(name)) for name in self._names}


def _viewed(place: Any) -> Any:
    type = place.element
    return RecordView(place, type) if isinstance(type, RecordType) else place.get()


@form_of.register
def _(view: RecordView) -> Any:
    fail("a record that is written through cannot leave a branch or loop; keep its index instead")


def item_at(place: Array) -> Any:
    """What indexing or a loop gives for this view: a row, an element, or a view of a record."""
    origin = ViewedRecord(writer().location)
    if not place.rank and origin in context().buffers:
        return _viewed(place)
    return _noting(decayed(place), origin)


def _noting(value: Any, origin: ViewedRecord) -> Any:
    if isinstance(value, Record):
        return Record(
            value.cls, {n: _noting(x, origin) for n, x in value.fields.items()}, None, origin
        )
    return value
