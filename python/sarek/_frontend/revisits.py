"""What a loop carried when it was last written from the same start.

Each pass over a loop writes the loops within it again. If those began from nothing every time, the
passes would double with each level. Recalled forms are only a place to begin: they must hold what
enters the loop, and the pass that uses them still checks that they hold what leaves its body.
"""

from __future__ import annotations

from typing import Any

from .._types import RecordType, StaticType, TupleType, VariantType
from .context import context, writer
from .forms import Form, is_visible
from .joins import ArrayForm
from .outlines import Outline
from .storage import Storage

Forms = dict[str | Storage, Form]


def record(start: Outline, forms: Forms) -> None:
    context().loop_forms[start] = start, forms


def recall(start: Outline) -> Forms:
    earlier, forms = context().loop_forms.get(start, (start, {}))
    pairs = zip(earlier.numbered, start.numbered, strict=True)
    renamed: dict[object, Any] = {old: new for old, new in pairs if isinstance(old, Storage)}
    has_keys = all(isinstance(key, str) or key in renamed for key in forms)
    if not has_keys or not all(map(_is_visible, forms.values())):
        return {}
    return {renamed.get(key, key): form for key, form in forms.items()}


def _is_visible(form: Form) -> bool:
    """Whether a form names nothing from a pass that has been thrown away."""
    match form:
        case TupleType(parts) | VariantType(parts):
            return all(map(_is_visible, parts))
        case RecordType(_, fields):
            return all(_is_visible(part) for _, part in fields)
        case ArrayForm():
            has_storage = not form.storage or writer().sees(form.storage.block)
            return has_storage and _is_visible(form.shape) and _is_visible(form.placement)
        case StaticType(value):
            return is_visible(value)
    return True
