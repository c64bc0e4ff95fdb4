"""The classes that a pickled function uses, for a process that does not have them.

Each pickler sends a class in its own way, `pickle` by name and `cloudpickle` by value, and the
function's class has to be the one that its arguments get. So the luggage replaces neither: it is
unpickled first, fills in the names that `__main__` lacks, and brings the source of the methods.
"""

from __future__ import annotations

import contextlib
import io
import marshal
import os
import pickle
import sys
from contextvars import ContextVar
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from . import _sources
from ._types import annotation_of, field_names, received_annotations

_Sources = dict[tuple[str, str], list[bytes]]
"""The name and the text of each file, and the code that comes from it."""

_MAIN = ("__main__", "__mp_main__")
_is_packing = ContextVar("sarek.is_packing", default=False)
_provided: dict[str, type] = {}
_INTERPRETER = os.urandom(8).hex()


def _this_process() -> str:
    return f"{_INTERPRETER}-{os.getpid()}"


def can_be_imported(thing: Any) -> bool:
    found: object = sys.modules.get(thing.__module__)
    for name in getattr(thing, "__qualname__", "").split("."):
        found = getattr(found, name, None)
    return found is thing and thing.__module__ not in _MAIN


@dataclass
class _Luggage:
    sources: _Sources
    classes: bytes
    """The annotations of each class, by `cloudpickle`, and those classes that `__main__` names."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self.sources, self.classes, _this_process())


def _unpack(sources: _Sources, classes: bytes, sender: str) -> None:
    if sender == _this_process():
        return
    for source, codes in sources.items():
        for code in codes:
            _sources.receive(marshal.loads(code), *source)
    annotations, named = pickle.loads(classes)
    received_annotations.update(annotations)
    main = vars(sys.modules["__main__"])
    for name, cls in named.items():
        if main.get(name) is _provided.get(name):
            main[name] = _provided[name] = cls


def luggage_of(value: object) -> object:
    """What to unpickle before `value`. Without `cloudpickle`, classes only go by name."""
    if _is_packing.get():
        return None
    packing = _is_packing.set(True)
    try:
        return _survey(value)
    except (ImportError, TypeError, pickle.PicklingError):
        return None
    finally:
        _is_packing.reset(packing)


def _survey(value: object) -> _Luggage:
    import cloudpickle

    classes: list[type] = []
    codes: dict[CodeType, None] = {}

    class Surveyor(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, FunctionType) and not can_be_imported(thing):
                codes[thing.__code__] = None
            elif isinstance(thing, type) and not can_be_imported(thing):
                classes.append(thing)
            return super().reducer_override(thing)

    def survey(thing: object) -> None:
        Surveyor(io.BytesIO(), protocol=5, buffer_callback=lambda buffer: None).dump(thing)

    survey(value)
    annotations: dict[type, dict[str, object]] = {}
    for cls in classes:  # An annotation may add to the list.
        if cls not in annotations and cls.__module__ != "builtins":
            annotations[cls] = _annotations_of(cls)
            survey(annotations[cls])
    sources: _Sources = {}
    for code in codes:
        sources.setdefault(_sources.send(code), []).append(marshal.dumps(code))
    main = vars(sys.modules["__main__"])
    named = {cls.__name__: cls for cls in annotations if main.get(cls.__name__) is cls}
    return _Luggage(sources, cloudpickle.dumps((annotations, named)))


def _annotations_of(cls: type) -> dict[str, object]:
    annotations = {}
    for name in field_names(cls) or ():
        with contextlib.suppress(TypeError, NameError):
            annotations[name] = annotation_of(cls, name)
    return annotations
