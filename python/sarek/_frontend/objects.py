"""Attributes, records and `isinstance`."""

from __future__ import annotations

import dataclasses
import enum
import functools
import inspect
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._translation import Compiled
from .._types import (
    ScalarType,
    TupleType,
    Type,
    VariantType,
    declared_fields,
    dtype_of,
    field_names,
)
from . import calls, host
from .arithmetic import adopt
from .arrays import Array, decayed
from .context import NotConstant, context, fail, writer
from .elements import pack, unpack
from .library import METHODS, implements
from .record_views import RecordView
from .scalars import is_float, is_number, strong, type_of
from .values import Builtin, Closure, List, Local, Record, Text, Variant, describe
from .variants import for_each_case, holds_for, without
from .writes import assign

_MISSING = object()

_PROPERTIES: dict[str, Callable[[Array], Any]] = {
    "shape": lambda array: array.shape,
    "ndim": lambda array: array.rank,
    "size": lambda array: array.size,
    "dtype": lambda array: dtype_of(array.element),
    "itemsize": lambda array: dtype_of(array.element).itemsize,
    "T": lambda array: array.with_axes(range(array.rank)[::-1]),
    "mT": lambda array: array.with_axis_moved(array.axis_number(-2), array.rank - 1),
    "real": lambda array: array,
}


def _class_attribute(cls: type | None, name: str) -> Any:
    return inspect.getattr_static(cls, name, _MISSING) if cls else _MISSING


def _bound(function: Any, receiver: Any, name: str) -> Builtin:
    def method(*arguments: Any, **keywords: Any) -> Any:
        return calls.call(function, (receiver, *arguments), keywords)

    return Builtin(method, name)


def special_method(value: Any, name: str) -> Builtin | None:
    """A method such as `__add__`, if the user has written one."""
    cls = value.cls if isinstance(value, Record) else type(value)
    found = _class_attribute(cls, name)
    if isinstance(value, Local | Array | Variant) or is_number(value):
        return None
    if isinstance(found, types.FunctionType) and calls.is_users(found):
        return _bound(host.attribute_of(cls, name), value, name)
    return None


def _is_plain_number(value: Any) -> bool:
    return is_number(value) and not isinstance(value, enum.Enum)


def _has_attribute(value: Any, name: str) -> bool:
    if isinstance(value, Record):
        return name in value.fields or _class_attribute(value.cls, name) is not _MISSING
    if isinstance(value, Array) or _is_plain_number(value):
        is_field = isinstance(value, Array) and value.field(name) is not None
        return is_field or name in _PROPERTIES or name in METHODS
    return not isinstance(value, Local) and host.has_attribute(value, name)


def attribute(value: Any, name: str) -> Any:
    if isinstance(value, _Super):
        return value.attribute(name)
    if isinstance(value, Variant) and any(_has_attribute(x, name) for x in value.cases.values()):
        message = f"AttributeError: {{}} has no attribute '{name}'"
        value = without(value, lambda case: not _has_attribute(case, name), message)
        return for_each_case(value, lambda case: attribute(case, name))
    if isinstance(value, Variant) or not _has_attribute(value, name):
        exists = (isinstance(value, Array) or is_number(value)) and hasattr(class_of(value), name)
        fail(f"'.{name}' is not supported" if exists else f"{describe(value)} has no '{name}'")
    if isinstance(value, Array):
        return _array_attribute(value, name)
    if _is_plain_number(value):
        fixed = {"shape": (), "ndim": 0, "size": 1, "dtype": strong(type_of(value)).dtype}
        fixed["itemsize"] = type_of(value).dtype.itemsize
        return _bound_method(value, name) if name in METHODS else fixed.get(name, value)
    if isinstance(value, Record):
        return value.fields[name] if name in value.fields else _from_class(value, value.cls, name)
    if isinstance(value, tuple | list | dict):
        return _container_method(value, name)
    is_property = isinstance(found := _class_attribute(type(value), name), property)
    if is_property and calls.is_users(found.fget):
        return _from_class(value, type(value), name)
    return host.attribute_of(value, name)


def method(value: Any, name: str) -> Any:
    """An attribute that is about to be called. The cases of a variant each call their own."""
    if not isinstance(value, Variant) or not any(
        _has_attribute(x, name) for x in value.cases.values()
    ):
        return attribute(value, name)
    message = f"AttributeError: {{}} has no attribute '{name}'"
    value = without(value, lambda case: not _has_attribute(case, name), message)

    def dispatch(*arguments: Any, **keywords: Any) -> Any:
        return for_each_case(value, lambda x: calls.call(attribute(x, name), arguments, keywords))

    return Builtin(dispatch, name)


def _bound_method(value: Any, name: str) -> Builtin:
    return _bound(Builtin(METHODS[name], name), value, name)


def _array_attribute(array: Array, name: str) -> Any:
    """As in a `recarray`, NumPy's properties hide fields. A field hides a method, though."""
    if name in _PROPERTIES:
        return _PROPERTIES[name](array)
    return array.field(name) or _bound_method(array, name)


def _from_class(instance: Any, cls: Any, name: str) -> Any:
    found = _class_attribute(cls, name)
    if name == "_replace":
        return Builtin(functools.partial(_replace, instance), name)
    if name == "__class__":
        return cls
    if isinstance(found, property | functools.cached_property):
        context().guard(cls, name, found)
        return calls.call(found.fget if isinstance(found, property) else found.func, [instance])
    if isinstance(found, types.FunctionType | Compiled):
        return _bound(host.attribute_of(cls, name), instance, name)
    return host.attribute_of(cls, name)


@dataclasses.dataclass(eq=False)
class _Super(Local):
    after: type
    instance: Any

    def attribute(self, name: str) -> Any:
        bases = class_of(self.instance).__mro__
        for base in bases[bases.index(self.after) + 1 :]:
            if name in vars(base):
                return _from_class(self.instance, base, name)
        fail(f"no base of {self.after.__name__} has '{name}'")


@implements(super)
def _super(*given: Any) -> _Super:
    if given:
        return _Super(*given)
    frame = context().frame
    code = frame.source.__code__
    if not code.co_argcount or "__class__" not in code.co_freevars or frame.enclosing:
        fail("super() with no arguments works only in a method")
    return _Super(host.look_up("__class__", frame.source), frame.variables[code.co_varnames[0]])


def _container_method(container: Any, name: str) -> Builtin:
    if isinstance(container, dict) and name in ("keys", "values", "items"):
        return Builtin(lambda: tuple(getattr(container, name)()), name)
    if isinstance(container, dict) and name == "get":
        return Builtin(lambda key, default=None: container.get(calls.static(key), default), name)
    if isinstance(container, list) and name == "append":
        return Builtin(lambda item: changeable(container).append(item), name)
    fail(f"the method '{name}' of a {type(container).__name__.lower()} is not supported")


def changeable(items: list[Any]) -> list[Any]:
    if not isinstance(items, List) or items.block is not writer().block:
        when = "in a run-time branch or loop, once one has chosen it, or if it is global"
        fail(f"a list cannot change {when}; use an array", NotConstant)
    return items


def set_attribute(owner: Any, name: str, value: Any) -> None:
    if isinstance(owner, RecordView):
        owner = owner.place
    elif isinstance(owner, Record) and owner.read_at:
        context().needs_buffers(frozenset([owner.read_at]))
    if isinstance(owner, Array) and (field := owner.field(name)):
        assign(field, value)
    elif isinstance(owner, Record) and owner.unfinished_in is writer().block:
        owner.fields[name] = as_field(owner.cls, name, value)
    elif isinstance(owner, Record):
        if owner.fields.get(name) is not value:
            fail(f"a record cannot change; make another with dataclasses.replace(..., {name}=...)")
    elif not isinstance(value, Array) or attribute(owner, name) is not value:
        fail(f"the attribute '{name}' of {describe(owner)} cannot be assigned")


@implements(object.__setattr__, setattr)
def _setattr(owner: Any, name: str, value: Any) -> None:
    set_attribute(owner, name, value)


@implements(getattr)
def _getattr(owner: Any, name: str, default: Any = _MISSING) -> Any:
    if default is _MISSING:
        return attribute(owner, name)
    return for_each_case(
        owner, lambda x: attribute(x, name) if _has_attribute(x, name) else default
    )


@implements(hasattr)
def _hasattr(owner: Any, name: str) -> Any:
    return holds_for(owner, lambda case: _has_attribute(case, name))


def as_field(cls: type | None, name: str, value: Any) -> Any:
    return _conformed(value, declared_fields(cls).get(name) if cls else None)


def _conformed(value: Any, declared: Type | None) -> Any:
    """A number takes its field's type. An array stays, so that one class can serve for both."""
    if isinstance(declared, ScalarType) and is_number(value := decayed(value)):
        if is_float(type_of(value)) and not is_float(declared):
            fail(f"a field of type {describe(declared)} cannot hold {describe(value)}")
        return adopt(value, declared)
    items = declared.items if isinstance(declared, TupleType) else None
    if items and isinstance(value, tuple) and len(value) == len(items):
        return tuple(map(_conformed, value, items))
    cases = declared.cases if isinstance(declared, VariantType) else ()
    if is_number(value) and sum(isinstance(case, ScalarType) for case in cases) > 1:
        # As a variant, it is not promoted where it meets another of the union's numbers.
        return unpack(pack(value, VariantType(cases)), VariantType(cases))
    return value


def construct(cls: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Record:
    """Calls a dataclass or a named tuple."""
    record = Record(cls, {}, writer().block)
    if initialize := special_method(record, "__init__"):
        calls.call(initialize, arguments, keywords)
    else:
        given = calls.bind(cls, cls.__name__, arguments, keywords).arguments
        for name in field_names(cls) or ():
            value = given.pop(name) if name in given else _default(cls, name)
            if value is not _MISSING:
                set_attribute(record, name, value)
        if finish := special_method(record, "__post_init__"):
            calls.call(finish, list(given.values()))
    if missing := set(field_names(cls) or ()) ^ set(record.fields):
        fail(f"{cls.__name__} must set its fields and no others, which '{missing.pop()}' breaks")
    return Record(cls, {name: record.fields[name] for name in field_names(cls) or ()})


def _default(cls: Any, name: str) -> Any:
    if not dataclasses.is_dataclass(cls):
        return host.lift(cls._field_defaults[name])
    field = cls.__dataclass_fields__[name]
    if field.default_factory is not dataclasses.MISSING:
        return calls.call(field.default_factory, [])
    return _MISSING if field.default is dataclasses.MISSING else host.lift(field.default)


@implements(dataclasses.replace)
def _replace(record: Any, /, **changes: Any) -> Any:
    def replace(case: Any) -> Record:
        if not isinstance(case, Record) or case.cls is None:
            fail(f"replace needs a dataclass or a named tuple, not {describe(case)}")
        declared = getattr(case.cls, "__dataclass_fields__", {})
        kept = {n: x for n, x in case.fields.items() if n not in declared or declared[n].init}
        return construct(case.cls, [], kept | changes)

    def lacks(case: Any) -> bool:
        return not all(_has_attribute(case, name) for name in changes)

    return for_each_case(without(record, lacks, "TypeError: {} lacks a field"), replace)


def class_of(value: Any) -> type:
    if isinstance(value, Record):
        return value.cls or np.void
    if _is_plain_number(value):
        own = type_of(value)
        return {"b": bool, "i": int}.get(own.dtype.kind, float) if own.weak else own.dtype.type
    stand_ins = {Array: np.ndarray, List: list, Text: str, Closure: types.FunctionType}
    return stand_ins.get(type(value), type(value))


def is_instance(value: Any, classes: Any) -> bool:
    if isinstance(classes, tuple) or typing.get_origin(classes) in (typing.Union, types.UnionType):
        parts = classes if isinstance(classes, tuple) else typing.get_args(classes)
        return any(is_instance(value, part) for part in parts)
    if not isinstance(classes, type):
        fail(f"expected a class, but got {describe(classes)}")
    # A field or a case that is declared as `int` or `bool` is stored as one of these.
    declared = {np.int64: int, np.bool_: bool}.get(cls := class_of(value), cls)
    return issubclass(cls, classes) or issubclass(declared, classes)


@implements(isinstance)
def _isinstance(value: Any, classes: Any) -> Any:
    return holds_for(value, lambda case: is_instance(case, classes))


@implements(type)
def _type(value: Any) -> Any:
    return for_each_case(value, class_of)
