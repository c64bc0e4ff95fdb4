"""Values as the elements of arrays: their types, and the ops that pack them into one SSA value."""

from __future__ import annotations

import functools
from typing import Any

from .._types import (
    NONE,
    ArrayType,
    Element,
    RecordType,
    ScalarType,
    TupleType,
    Type,
    VariantType,
    declared_fields,
)
from .arithmetic import adopt, choose, equal
from .context import context, emit, fail, new_block, pure, writer
from .forms import build, case_for, flatten, parts_for, present_case, widen
from .ir import Value, names, parameters, quoted, typed, types
from .scalars import INT32, Scalar, is_number, scalar_type_text, ssa, strong, type_of
from .values import Record, Variant, describe


def element_type(value: Any) -> Element:
    """The type of an array that holds such values."""
    if is_number(value):
        return strong(type_of(value))
    if isinstance(value, tuple) and value:
        return TupleType(tuple(map(element_type, value)))
    if isinstance(value, Record):
        declared = declared_fields(value.cls) if value.cls else {}
        fields = [(name, declared.get(name) or element_type(x)) for name, x in value.fields.items()]
        return RecordType(value.cls, tuple(fields))
    if isinstance(value, Variant):
        cases = [element_type(case) for case in value.cases.values() if case is not None]
        return VariantType(tuple(cases + [NONE] * (len(value.cases) - len(cases))))
    fail(f"{describe(value)} cannot be the element of an array")


def common_element(values: tuple[Any, ...]) -> Element:
    """The type of an array that holds all these values."""
    element: Element = functools.reduce(
        widen, (NONE if x is None else element_type(x) for x in values)
    )
    return element


def parts_of(element: Element) -> tuple[Type, ...]:
    if isinstance(element, RecordType):
        return tuple(type for _, type in element.fields)
    return element.items if isinstance(element, TupleType) else ()


def _has_payload(case: Element) -> bool:
    return isinstance(case, ScalarType | VariantType) or bool(parts_of(case))


def _case_names(variant: VariantType) -> list[str]:
    words = [describe(case) for case in variant.cases]
    is_plain = all(word.isidentifier() and word.isascii() for word in words)
    if is_plain and len(set(words)) == len(words):
        return words
    return [f"Case{number}" for number in range(len(words))]


def type_text(type: Type) -> str:
    text = _spelling(type)
    context().types[text] = type
    return text


def _spelling(type: Type) -> str:
    match type:
        case ScalarType():
            return scalar_type_text(type)
        case ArrayType(element, rank):
            return f"tensor<{'?x' * rank}{type_text(element)}>"
        case TupleType(items) if items:
            return f"!sarek.tuple<{', '.join(map(type_text, items))}>"
        case RecordType(cls, fields) if fields:
            name = cls.__name__ if cls else "Record"
            listed = ", ".join(f"{quoted(field)}: {type_text(part)}" for field, part in fields)
            return writer().alias(name, f"!sarek.record<{quoted(name)}, {listed}>")
        case VariantType(cases):
            listed = ", ".join(
                f"{name}({type_text(case)})" if _has_payload(case) else name
                for name, case in zip(_case_names(type), cases, strict=True)
            )
            return writer().alias("Union", f'!sarek.variant<"Union", {listed}>')
    fail(f"{describe(type)} holds nothing, so it cannot be the element of an array")


def pack(value: Any, element: Element) -> Value:
    """One SSA value of the element type, converted as by an assignment to an array."""
    text = type_text(element)
    if isinstance(element, VariantType):
        return _pack_variant(value, element)
    value = present_case(value, element)
    if isinstance(element, ScalarType):
        if not is_number(value):
            fail(f"expected {describe(element)}, but got {describe(value)}")
        return ssa(adopt(value, element), element)
    parts = [pack(*pair) for pair in zip(parts_for(value, element), parts_of(element), strict=True)]
    return pure(f"sarek.make({names(parts)}) : {text}", text)


def _pack_variant(value: Any, variant: VariantType) -> Value:
    if isinstance(value, Variant):
        *others, (_, last) = value.cases.items()
        result = _pack_variant(last, variant)
        for tag, case in others:
            result = choose(ssa(equal(value.tag, tag)), _pack_variant(case, variant), result)
        return result
    number, text = case_for(value, variant), type_text(variant)
    case = variant.cases[number]
    payload = f"({pack(value, case)})" if _has_payload(case) else ""
    return pure(f"sarek.construct {_case_names(variant)[number]}{payload} : {text}", text)


def unpack(packed: Value, element: Element) -> Any:
    if isinstance(element, ScalarType):
        return Scalar(packed, element)
    if isinstance(element, VariantType):
        return _unpack_variant(packed, element)

    def part(key: str, type: Type) -> Any:
        return unpack(pure(f"sarek.get {packed}[{key}] : {packed.type}", type_text(type)), type)

    if isinstance(element, RecordType):
        return Record(
            element.cls, {name: part(quoted(name), type) for name, type in element.fields}
        )
    return tuple(part(str(place), type) for place, type in enumerate(parts_of(element)))


def _unpack_variant(packed: Value, variant: VariantType) -> Any:
    cases = []
    for number, (name, case) in enumerate(zip(_case_names(variant), variant.cases, strict=True)):
        with writer().inside(new_block()) as block:
            if _has_payload(case):
                payload = writer().value(type_text(case))
                name, value = f"{name}({parameters([payload])})", unpack(payload, case)
            else:
                value = build(case, writer().value)
            leaves = flatten(Variant(INT32.dtype.type(number), {number: value}), variant)
            emit(f"sarek.yield {typed(leaves)}")
        cases.append(f"case {name} {block.text()}")
    op = f"sarek.match {packed} : {packed.type} -> ({types(leaves)})\n" + "\n".join(cases)
    results = iter(emit(op, *(leaf.type for leaf in leaves)))
    return build(variant, lambda _: next(results))
