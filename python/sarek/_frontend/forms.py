"""How a value passes from one block to another.

A *form* says which parts of a value are the same on every path, and which travel in SSA values. It
is a `Type` in which a `StaticType` stands for any part that need not travel, and an `ArrayForm` for
an array. Where paths meet, the forms of their values are widened to one. Each path flattens its
value by that form, and the value after the meeting is built from it.
"""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

from .._types import ListType, RecordType, ScalarType, StaticType, TupleType, VariantType
from .arithmetic import adopt, equal, select
from .checks import require
from .context import fail, writer
from .ir import Value
from .scalars import (
    INT32,
    INT64,
    Scalar,
    bounds_of,
    fits,
    is_float,
    is_number,
    promote,
    scalar_type_text,
    ssa,
    type_of,
)
from .values import ABSENT, STALE, List, Local, Record, Variant, describe, items_of

Form: TypeAlias = Any
Supply: TypeAlias = Callable[[str], Value]
"""Gives the next SSA value, which has the given type."""


class Leaf(ABC):
    """The form of something that is neither a number nor made of parts."""

    @abstractmethod
    def widen(self, other: Any) -> Leaf: ...

    @abstractmethod
    def settle(self) -> Leaf: ...

    @abstractmethod
    def flatten(self, value: Any) -> list[Value]: ...

    @abstractmethod
    def build(self, supply: Supply) -> Any: ...


@dataclass(frozen=True)
class Contents(Leaf):
    """The tensor that an array has become."""

    type: str

    def widen(self, other: Any) -> Leaf:
        return self

    def settle(self) -> Leaf:
        return self

    def flatten(self, value: Any) -> list[Value]:
        return [blank_tensor(self.type) if value is ABSENT else value]

    def build(self, supply: Supply) -> Any:
        return supply(self.type)


def blank_tensor(type: str) -> Value:
    sizes = ", ".join([ssa(0).name] * type.count("?"))
    return writer().pure(f"tensor.empty({sizes}) : {type}", type)


@functools.singledispatch
def form_of(value: Any) -> Form:
    match value:
        case List():
            value.block = None
            return ListType(tuple(map(form_of, value)))
        case tuple() | list():
            return TupleType(tuple(map(form_of, value)))
        case Record(cls, fields):
            return RecordType(cls, tuple((name, form_of(part)) for name, part in fields.items()))
        case Variant():
            return VariantType(tuple(map(form_of, value.cases.values())))
    return StaticType(value)


def _travelling(form: Form) -> Form:
    """The form of a number or a tensor that is not the same on every path."""
    if isinstance(form, StaticType) and is_number(form.value):
        return type_of(form.value)
    if isinstance(form, StaticType) and isinstance(form.value, Value):
        return Contents(form.value.type)
    return form


def _kind(form: Form) -> object:
    """Values of different kinds meet as the cases of a variant."""
    form = _travelling(form)
    if isinstance(form, TupleType):
        return len(form.items)
    if isinstance(form, RecordType):
        return form.cls, tuple(name for name, _ in form.fields)
    return form if isinstance(form, StaticType) else type(form)


def _adopting_class(form: Form, other: Form) -> Form:
    """The element of a plain structured array takes the class of a record with its fields."""
    if isinstance(form, RecordType) and isinstance(other, RecordType) and not form.cls:
        adopted = RecordType(other.cls, form.fields)
        return adopted if _kind(adopted) == _kind(other) else form
    return form


def widen(a: Form | None, b: Form | None) -> Form:
    if a is None or b is None or a == b:
        return b if a is None else a
    if StaticType(STALE) in (a, b):
        return StaticType(STALE)
    a, b = _adopting_class(a, b), _adopting_class(b, a)
    if isinstance(a, VariantType) or isinstance(b, VariantType) or _kind(a) != _kind(b):
        return _widen_cases(a, b)
    if isinstance(a, TupleType):
        kind = type(a) if type(a) is type(b) else TupleType
        return kind(tuple(map(widen, a.items, b.items)))
    if isinstance(a, RecordType):
        pairs = zip(a.fields, b.fields, strict=True)
        return RecordType(a.cls, tuple((name, widen(x, y)) for (name, x), (_, y) in pairs))
    if isinstance(_travelling(a), Leaf):
        return _travelling(a).widen(b)
    return _widen_numbers(a, b)


def _widen_numbers(a: Form, b: Form) -> ScalarType:
    type = promote(_travelling(a), _travelling(b))
    for form in (a, b):
        is_literal = isinstance(form, StaticType) and isinstance(form.value, int)
        is_narrow = type.dtype.kind in "iu" and type.dtype.itemsize < 8
        if is_literal and is_narrow and not fits(bounds_of(form.value), type.dtype):
            type = INT64
    return type


def _widen_cases(a: Form, b: Form) -> Form:
    cases = list(a.cases) if isinstance(a, VariantType) else [a]
    for new in b.cases if isinstance(b, VariantType) else [b]:
        place = _best_case(new, cases)
        if place is None:
            cases.append(new)
        else:
            cases[place] = widen(cases[place], new)
    kinds = [_kind(case) for case in cases]
    if sum(isinstance(kind, int | type) for kind in set(kinds)) > 1:
        mismatch(a, b)
    return VariantType(tuple(cases))


def mismatch(a: Any, b: Any) -> NoReturn:
    fail(f"this is {describe(a)} on one path and {describe(b)} on another")


def _best_case(form: Form, cases: list[Form] | tuple[Form, ...]) -> int | None:
    """A union may list several types of number, or of tuple."""
    fitting = [place for place, case in enumerate(cases) if _kind(case) == _kind(form)]
    if len(fitting) > 1 and isinstance(own := _travelling(form), ScalarType):

        def distance(place: int) -> tuple[bool, bool]:
            other = _travelling(cases[place])
            return is_float(other) != is_float(own), other.dtype != own.dtype

        return min(fitting, key=distance)
    return next((place for place in fitting if cases[place] == form), next(iter(fitting), None))


def case_for(value: Any, variant: VariantType) -> int:
    place = _best_case(form_of(value), variant.cases)
    if place is None:
        fail(f"expected {describe(variant)}, but got {describe(value)}")
    return place


def settle(form: Form) -> Form:
    """Lets travel whatever cannot be seen from here."""
    match form:
        case TupleType(items):
            return type(form)(tuple(map(settle, items)))
        case RecordType(cls, fields):
            return RecordType(cls, tuple((name, settle(part)) for name, part in fields))
        case VariantType(cases):
            return VariantType(tuple(map(settle, cases)))
        case Leaf():
            return form.settle()
        case StaticType(value) if not is_visible(value):
            if not isinstance(value, Scalar | Value):
                fail(f"{describe(value)} cannot leave the branch or loop that made it")
            return _travelling(form)
    return form


def is_visible(value: Any) -> bool:
    match value:
        case Scalar():
            return writer().sees(value.value.block)
        case Value() | Local():
            return writer().sees(value.block)
        case dict():
            return all(settle(form_of(item)) == form_of(item) for item in value.values())
        case slice():
            return all(map(is_visible, (value.start, value.stop, value.step)))
    return True


def present_case(value: Any, form: Form) -> Any:
    """Of a variant, the case that has this form. Any other is an error at run time."""
    if not isinstance(value, Variant):
        return value
    tags = list(value.cases)
    place = _best_case(form, [form_of(case) for case in value.cases.values()])
    if place is None:
        fail(f"expected {describe(form)}, but got {describe(value)}")
    require(equal(value.tag, tags[place]), f"TypeError: expected {describe(form)}")
    return value.cases[tags[place]]


def parts_for(value: Any, form: Form) -> tuple[Any, ...]:
    """The parts of a value that is to be a tuple or a record of this form."""
    parts = items_of(value)
    count = len(form.fields if isinstance(form, RecordType) else form.items)
    if isinstance(value, Record) and isinstance(form, RecordType):
        wanted = [name for name, _ in form.fields]
        if set(wanted) == set(value.fields):
            parts = tuple(value.fields[name] for name in wanted)
    if parts is None or len(parts) != count:
        fail(f"expected {describe(form)}, but got {describe(value)}")
    return parts


def leaves(value: Any, form: Form) -> Iterator[tuple[Any, Form]]:
    """Each number or array that travels, with its form. Some may be `ABSENT`.

    This writes no ops, so a variant stands for its own tag.
    """
    match form:
        case StaticType():
            pass
        case TupleType() | RecordType():
            forms = form.items if isinstance(form, TupleType) else [f for _, f in form.fields]
            parts = [ABSENT] * len(forms) if value is ABSENT else parts_for(value, form)
            for pair in zip(parts, forms, strict=True):
                yield from leaves(*pair)
        case VariantType():
            yield value, form
            cases = value.cases.values() if isinstance(value, Variant) else [value]
            present = {case_for(case, form): case for case in cases if case is not ABSENT}
            for place, case in enumerate(form.cases):
                yield from leaves(present.get(place, ABSENT), case)
        case _:
            yield value, form


def _tag_in(form: VariantType, value: Any) -> Any:
    if not isinstance(value, Variant):
        return 0 if value is ABSENT else case_for(value, form)
    new_tag = value.tag
    for tag, case in value.cases.items():
        if tag != (place := case_for(case, form)):
            new_tag = select(equal(value.tag, tag), place, new_tag)
    return new_tag


def flatten(value: Any, form: Form) -> list[Value]:
    values = []
    for leaf, leaf_form in leaves(value, form):
        if isinstance(leaf_form, Leaf):
            values += leaf_form.flatten(leaf)
        elif isinstance(leaf_form, VariantType):
            values.append(ssa(_tag_in(leaf_form, leaf), INT32))
        elif leaf is ABSENT or is_number(leaf):
            values.append(ssa(0 if leaf is ABSENT else adopt(leaf, leaf_form), leaf_form))
        else:
            fail(f"expected {describe(leaf_form)}, but got {describe(leaf)}")
    return values


def build(form: Form, supply: Supply, static: Callable[[Any], Any] = lambda value: value) -> Any:
    match form:
        case StaticType(value):
            return static(value)
        case ScalarType():
            return Scalar(supply(scalar_type_text(form)), form)
        case ListType(items):
            return List((build(item, supply, static) for item in items), None)
        case TupleType(items):
            return tuple(build(item, supply, static) for item in items)
        case RecordType(cls, fields):
            return Record(cls, {name: build(part, supply, static) for name, part in fields})
        case VariantType(cases):
            tag = Scalar(supply("i32"), INT32)
            return Variant(tag, dict(enumerate(build(case, supply, static) for case in cases)))
    return form.build(supply)


def changed_type(before: Form, after: Form) -> tuple[Form, Form] | None:
    """A part that has a type of its own before a loop, and another after an iteration."""
    before, after = _travelling(before), _travelling(after)
    pairs: list[tuple[Form, Form]] = []
    if isinstance(before, ScalarType) and isinstance(after, ScalarType):
        adopts = before.weak or (after.weak and promote(before, after) == before)
        return None if adopts or before == after else (before, after)
    if _kind(before) != _kind(after):
        return None
    if isinstance(before, TupleType):
        pairs = list(zip(before.items, after.items, strict=True))
    elif isinstance(before, RecordType):
        pairs = [(x, y) for (_, x), (_, y) in zip(before.fields, after.fields, strict=True)]
    elif hasattr(before, "element") and before.element != after.element:
        return before, after
    return next(filter(None, (changed_type(*pair) for pair in pairs)), None)
