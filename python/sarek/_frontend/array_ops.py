"""`sk.map`, `sk.reduce` and the other array ops.

Wherever one takes an array it also takes a tuple or a record of arrays, which are walked together.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from .. import _operations, random
from .._types import Element, ScalarType, TupleType, VariantType, element_of
from . import calls, creation, nests, operators
from .arrays import Array, decayed
from .context import fail, pure
from .elements import pack, type_text, unpack
from .forms import form_of, parts_for, widen
from .library import constant, implements
from .scalars import (
    INT64,
    Number,
    Scalar,
    is_float,
    is_number,
    promote,
    ssa,
    strong,
    type_of,
)
from .values import Range, Record, describe, items_of

_MOST_PROMOTIONS = 4


def _parts(tree: Any) -> Sequence[Any] | None:
    return list(tree.fields.values()) if isinstance(tree, Record) else items_of(tree)


def _rebuilt(tree: Any, parts: Sequence[Any]) -> Any:
    return (
        Record(tree.cls, dict(zip(tree.fields, parts, strict=True)))
        if isinstance(tree, Record)
        else tuple(parts)
    )


def _arrays(tree: Any) -> list[Array]:
    if (parts := _parts(tree)) and not all(map(is_number, parts)):
        return [array for part in parts for array in _arrays(part)]
    if not isinstance(tree, Array | Range | list | tuple) or not creation.as_array(tree).rank:
        fail(f"expected an array with at least one axis, but got {describe(tree)}")
    return [creation.as_array(tree)]


def _shaped_like(tree: Any, leaves: Iterator[Any]) -> Any:
    if (parts := _parts(tree)) and not all(map(is_number, parts)):
        return _rebuilt(tree, [_shaped_like(part, leaves) for part in parts])
    return next(leaves)


def _leaves_like(tree: Any, value: Any) -> list[Any]:
    """The parts of a value that correspond to the arrays of a tree."""
    if not (parts := _parts(tree)) or all(map(is_number, parts)):
        return [decayed(value)]
    form = form_of(tree)
    pairs = zip(parts, parts_for(value, form), strict=True)
    return [leaf for pair in pairs for leaf in _leaves_like(*pair)]


def _holds_arrays(value: Any) -> bool:
    return isinstance(value, Array) or any(map(_holds_arrays, _parts(value) or ()))


def _split(value: Any, outputs: list[Any]) -> Callable[[Iterator[Array]], Any]:
    """A tuple of values makes a tuple of arrays. Says how to put the arrays together."""
    if isinstance(value, tuple | list) or (isinstance(value, Record) and _holds_arrays(value)):
        joins = [_split(part, outputs) for part in _parts(value) or ()]
        return lambda arrays: _rebuilt(value, [join(arrays) for join in joins])
    outputs.append(value)
    return next


def _mapped(
    run: Callable[[Callable[..., list[Any]]], list[Array]], function: Callable[..., Any]
) -> Any:
    joins = []

    def outputs_for(*arguments: Any) -> list[Any]:
        outputs: list[Any] = []
        joins.append(_split(function(*arguments), outputs))
        return outputs or fail("the function must return a value")

    arrays = run(outputs_for)
    return joins[-1](iter(arrays))


def _as_declared(function: Any, value: Any) -> Any:
    """A function whose return annotation is a union makes an array of that union."""
    try:
        declared = element_of(function.__annotations__["return"])
    except (AttributeError, KeyError, TypeError, NameError):
        return value
    return unpack(pack(value, declared), declared) if isinstance(declared, VariantType) else value


@implements(_operations.map)
def _map(f: Any, *xs: Any) -> Any:
    arrays = [array for x in xs for array in _arrays(x)] or fail("sk.map needs an array")

    def apply(*rows: Any) -> Any:
        remaining = iter(rows)
        return _as_declared(f, calls.call(f, [_shaped_like(x, remaining) for x in xs]))

    return _mapped(lambda body: nests.map_rows("sk.map", arrays, body), apply)


@implements(_operations.tabulate)
def _tabulate(shape: Any, f: Any) -> Any:
    nests.refuse_in_kernel()
    sizes = creation.shape_of(shape)
    return _mapped(
        lambda body: nests.map_indices("sk.tabulate", sizes, body),
        lambda *indices: _as_declared(f, calls.call(f, indices)),
    )


@implements(_operations.iota)
def _iota(n: Any) -> Array:
    return nests.copy(nests.iota(creation.shape_of(n)[0], INT64))


def _promoted(element: Element, value: Any) -> Element:
    """An element type that can hold this value too. Weak numbers adopt it."""
    if isinstance(value, Array):
        return widen(element, value.element) if isinstance(element, ScalarType) else element
    if isinstance(element, ScalarType) and is_number(value):
        return strong(promote(element, type_of(value)))
    if (
        isinstance(element, TupleType)
        and isinstance(value, tuple)
        and len(value) == len(element.items)
    ):
        return TupleType(tuple(map(_promoted, element.items, value)))
    return element


def _combination(
    name: str, op: Any, neutral: Any, tree: Any, rows: Sequence[Array]
) -> tuple[list[Element], list[Any], nests.Operator]:
    """The element types that the neutral element and the operator's results settle on."""

    def operator(left: list[Any], right: list[Any]) -> list[Any]:
        operands = _shaped_like(tree, iter(left)), _shaped_like(tree, iter(right))
        return _leaves_like(tree, calls.call(op, operands))

    neutrals = _leaves_like(tree, neutral)
    neutrals = [creation.as_array(x) if isinstance(x, list) else x for x in neutrals]
    elements = [_promoted(row.element, x) for row, x in zip(rows, neutrals, strict=True)]
    for _ in range(_MOST_PROMOTIONS):
        with nests.body(name):
            samples = [nests.converted(row, x) for row, x in zip(rows, elements, strict=True)]
            results = operator(nests.sample_rows(samples), nests.sample_rows(samples))
        before, elements = elements, list(map(_promoted, elements, results))
        if elements == before:
            break
    for place, row in enumerate(rows):
        if row.rank > 1:
            neutrals[place] = creation.full_of(row.shape[1:], neutrals[place], elements[place])
    return elements, neutrals, operator


def _converted(arrays: Sequence[Array], elements: Sequence[Element]) -> list[Array]:
    return list(map(nests.converted, arrays, elements))


@implements(_operations.reduce)
def _reduce(op: Any, neutral: Any, xs: Any) -> Any:
    arrays = _arrays(xs)
    elements, neutrals, operator = _combination("sk.reduce", op, neutral, xs, arrays)
    results = nests.reduce("sk.reduce", _converted(arrays, elements), neutrals, operator)
    return _shaped_like(xs, iter(results))


@implements(_operations.scan)
def _scan(op: Any, neutral: Any, xs: Any, exclusive: bool = False) -> Any:
    arrays, exclusive = _arrays(xs), bool(constant(exclusive, "exclusive"))
    elements, neutrals, operator = _combination("sk.scan", op, neutral, xs, arrays)
    results = nests.scan("sk.scan", _converted(arrays, elements), neutrals, operator, exclusive)
    return _shaped_like(xs, iter(results))


@implements(_operations.filter)
def _filter(p: Any, xs: Any) -> Any:
    def keeps(*rows: Any) -> Number:
        return operators.truth(calls.call(p, [_shaped_like(xs, iter(rows))]))

    return _shaped_like(xs, iter(nests.filter_rows("sk.filter", _arrays(xs), keeps)))


def _moves(into: Any, at: Any, xs: Any) -> tuple[list[Array], list[Array], list[Array]]:
    """The destinations, the indices, and values, of which a single one serves for all indices."""
    targets, indices, values = _arrays(into), _arrays(at), []
    for place, index in enumerate(indices):
        type = index.element
        if index.rank != 1 or not isinstance(type, ScalarType) or type.dtype.kind not in "iu":
            fail(f"the indices must be a 1-D array of integers, not {describe(index)}")
        indices[place] = nests.converted(index, INT64) if type.dtype.kind == "u" else index
    for target, value in zip(targets, _leaves_like(into, xs), strict=True):
        if target.rank < len(indices):
            fail(f"too many indices for {describe(target)}", IndexError)
        shape = indices[0].shape + target.shape[len(indices) :]
        if not isinstance(value, Array | list):
            value = nests.full(shape, value, target.element)
        if (value := creation.as_array(value)).rank != len(shape):
            fail(f"expected values with {len(shape)} axes, but got {describe(value)}")
        values.append(value)
    return targets, indices, values


@implements(_operations.scatter)
def _scatter(into: Any, at: Any, xs: Any) -> Any:
    return _shaped_like(into, iter(nests.scatter(*_moves(into, at, xs))))


@implements(_operations.hist)
def _hist(op: Any, neutral: Any, into: Any, at: Any, xs: Any) -> Any:
    targets, indices, values = _moves(into, at, xs)
    bins = [target.with_axes(range(len(indices) - 1), keep=False) for target in targets]
    elements, neutrals, operator = _combination("sk.hist", op, neutral, into, bins)
    results = nests.hist(
        "sk.hist", _converted(targets, elements), indices, values, neutrals, operator
    )
    return _shaped_like(into, iter(results))


@implements(_operations.sort)
def _sort(xs: Any, descending: bool = False) -> Any:
    results = nests.sort(_arrays(xs), bool(constant(descending, "descending")))
    return _shaped_like(xs, iter(results))


def _random(name: str, key: Any, counter: Any, type: ScalarType) -> Any:
    def draw(*numbers: Number) -> Number:
        if any(is_float(type_of(number)) for number in numbers):
            fail("a key and a counter must be integers")
        operands, text = ", ".join(ssa(x, INT64).name for x in numbers), type_text(type)
        return Scalar(
            pure(f'sarek.intrinsic "Random.{name}"({operands}) : (i64, i64) -> {text}', text), type
        )

    return nests.elementwise(draw, operators.numeric(key), operators.numeric(counter))


def _random_type(dtype: Any, kinds: str) -> ScalarType:
    type = creation.element_for(dtype)
    if not isinstance(type, ScalarType) or type.dtype.kind not in kinds or type.dtype.itemsize < 4:
        fail(f"random numbers of type {describe(type)} are not supported")
    return type


@implements(random.bits)
def _bits(key: Any, counter: Any, dtype: Any = np.float32) -> Any:
    type = _random_type(dtype, "iuf")
    whole = ScalarType(np.dtype(f"u{type.dtype.itemsize}")) if is_float(type) else type
    return _random("bits", key, counter, whole)


@implements(random.uniform)
def _uniform(key: Any, counter: Any, dtype: Any = np.float32) -> Any:
    return _random("uniform", key, counter, _random_type(dtype, "f"))


@implements(random.normal)
def _normal(key: Any, counter: Any, dtype: Any = np.float32) -> Any:
    return _random("normal", key, counter, _random_type(dtype, "f"))
