"""Derivatives. A function becomes a `func.func` of the floats that vary, and of its captures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .. import _derivatives
from .._types import ArrayType, ScalarType, Type, VariantType
from . import calls, creation, host, iteration, nests
from .arithmetic import equal
from .arrays import Array, decayed, new_array
from .checks import require
from .context import context, emit, fail, pure, writer
from .elements import pack, parts_of, type_text
from .forms import is_visible
from .ir import Block, Value, names, parameters, typed, types
from .library import implements
from .scalars import Scalar, is_float, is_number, ssa, type_of
from .storage import Tensor, size_of
from .values import Builtin, Record, Variant, describe, items_of

_DERIVATIVE = "a derivative"


def _map_leaves(function: Callable[..., Any], value: Any, *others: Any) -> Any:
    """Applies a function to each number and array, and to what matches it in the other values."""
    if is_number(value) or isinstance(value, Array):
        return function(value, *others)
    if isinstance(value, Variant):
        if others:
            fail("a variant cannot have a tangent or a cotangent outside an array")
        return Variant(
            function(value.tag), {t: _map_leaves(function, x) for t, x in value.cases.items()}
        )
    if (parts := _parts(value)) is None:
        return value
    matching = [[None] * len(parts) if other is None else _parts(other) for other in others]
    for other, its_parts in zip(others, matching, strict=True):
        if its_parts is None or len(its_parts) != len(parts):
            fail(f"expected a derivative like {describe(value)}, but got {describe(other)}")
    mapped = [_map_leaves(function, *each) for each in zip(parts, *matching, strict=True)]
    if isinstance(value, Record):
        return Record(value.cls, dict(zip(value.fields, mapped, strict=True)))
    return dict(zip(value, mapped, strict=True)) if isinstance(value, dict) else tuple(mapped)


def _parts(value: Any) -> Sequence[Any] | None:
    if isinstance(value, Record | dict):
        return list((value.fields if isinstance(value, Record) else value).values())
    return items_of(value)


def _holds_floats(type: Type | None) -> bool:
    if isinstance(type, ScalarType):
        return is_float(type)
    if isinstance(type, ArrayType):
        return _holds_floats(type.element)
    parts = type.cases if isinstance(type, VariantType) else parts_of(type) if type else ()
    return any(map(_holds_floats, parts))


def _varies(leaf: Any) -> bool:
    return _holds_floats(leaf.element if isinstance(leaf, Array) else type_of(leaf))


def _is_real(value: Value) -> bool:
    return value.type in ("f16", "bf16", "f32", "f64") or _holds_floats(
        context().types.get(value.type)
    )


def _value_of(leaf: Any) -> Value:
    return nests.tensor_of(leaf) if isinstance(leaf, Array) else ssa(leaf)


def _like(leaf: Any, value: Value) -> Any:
    if not isinstance(leaf, Array):
        return Scalar(value, type_of(leaf))
    return new_array(
        value, leaf.element, [size if is_visible(size) else None for size in leaf.shape]
    )


def _collected(value: Any, wanted: Callable[[Any], bool]) -> list[Value]:
    values: list[Value] = []
    _map_leaves(lambda leaf: values.append(_value_of(leaf)) if wanted(leaf) else None, value)
    return values


def _travels(leaf: Any) -> bool:
    return isinstance(leaf, Array | Scalar) or _varies(leaf)


def _zero(leaf: Any) -> Any:
    if isinstance(leaf, Array):
        return nests.full(leaf.shape, creation.filled_with(0, leaf.element), leaf.element)
    return creation.filled_with(0, type_of(leaf))


def _zero_for(captured: Value) -> Value:
    type = context().types.get(captured.type)
    if isinstance(type, ArrayType):
        shape = [size_of(captured, dimension) for dimension in range(type.rank)]
        return _value_of(_zero(Array.of(Tensor(captured, type.element, shape))))
    if type is None:
        return pure(f"arith.constant 0.0 : {captured.type}", captured.type)
    return pack(creation.filled_with(0, type), type)


def _derivatives_of(primal: Any, values: Iterator[Value]) -> Any:
    """A value like `primal`, with these for its floats, and zeros for its integers."""
    return _map_leaves(lambda x: _like(x, next(values)) if _varies(x) else _zero(x), primal)


def _seeds(primal: Any, given: Any) -> list[Value]:
    """Tangents or cotangents, in the types and shapes of what they belong to. None means zero."""
    seeds: list[Value] = []

    def add(leaf: Any, seed: Any) -> None:
        if not _varies(leaf):
            return
        seed = _zero(leaf) if seed is None else seed
        if not isinstance(leaf, Array):
            return seeds.append(pack(decayed(seed), type_of(leaf)))
        if (array := creation.as_array(seed, leaf.element)).rank != leaf.rank:
            fail(f"expected a derivative like {describe(leaf)}, but got {describe(seed)}")
        for sizes in zip(leaf.shape, array.shape, strict=True):
            require(
                equal(*sizes),
                "ValueError: an axis of length {} has a derivative of length {}",
                *sizes,
            )
        seeds.append(nests.tensor_of(array))

    _map_leaves(add, primal, given)
    return seeds


def _as_parameters(value: Any, wanted: Callable[[Any], bool], made: list[Value]) -> Any:
    def parameter(leaf: Any) -> Any:
        if not wanted(leaf):
            return leaf
        type = ArrayType(leaf.element, leaf.rank) if isinstance(leaf, Array) else type_of(leaf)
        made.append(writer().value(type_text(type)))
        if isinstance(like := _like(leaf, made[-1]), Array):
            like.storage.read_only = (
                "a function that is differentiated cannot write to its arguments"
            )
        return like

    return _map_leaves(parameter, value)


@dataclass
class _Function:
    """A function that has been written, but may yet get more captures and attributes."""

    body: Block
    parameters: list[Value]
    inputs: list[Value]
    result: Any
    outputs: list[Value]
    captures: list[Value]
    symbol: str

    @staticmethod
    def of(
        function: Any, run: Callable[[Any], Any], primals: Any, purpose: str = _DERIVATIVE
    ) -> _Function:
        nests.refuse_in_kernel()
        inputs = _collected(primals, _varies)
        made: list[Value] = []
        with nests.body(purpose, Block(None)) as body:
            result = _map_leaves(decayed, run(_as_parameters(primals, _varies, made)))
            outputs = _collected(result, _travels)
            emit(f"func.return {typed(outputs)}")
        symbol = writer().symbol(getattr(function, "__name__", getattr(function, "name", "")))
        return _Function(body, made, inputs, result, outputs, writer().captures(body), symbol)

    def define(self, attributes: str = "") -> _Function:
        arguments = parameters(self.parameters + self.captures)
        header = f"func.func private {self.symbol}({arguments}) -> ({types(self.outputs)})"
        writer().define(header + attributes, self.body)
        return self

    def emit(
        self, op: str, seeds: list[Value] | None = None, extra: Sequence[Value] = ()
    ) -> tuple[Any, Iterator[Value]]:
        """A call or a derivative: the function's result, and the values that follow it."""
        operands = self.inputs + self.captures
        seeded = "" if seeds is None else f" seeds({names(seeds)})"
        signature = f"({types(operands)}) -> ({types(self.outputs)})"
        text = f"{op} {self.symbol}({names(operands)}){seeded} : {signature}"
        values = iter(emit(text, *(value.type for value in (*self.outputs, *extra))))
        return _map_leaves(
            lambda x: _like(x, next(values)) if _travels(x) else x, self.result
        ), values

    def vjp(self, primals: Any, seeds: list[Value]) -> tuple[Any, Any]:
        varying = [value for value in self.inputs + self.captures if _is_real(value)]
        result, adjoints = self.emit("sarek.vjp", seeds, varying)
        return result, _derivatives_of(primals, adjoints)


@implements((_derivatives.Gradient, "__call__"))
def _call_gradient(gradient: _derivatives.Gradient, *arguments: Any, **keywords: Any) -> Any:
    return _gradient(gradient.function, gradient.argnums, gradient.with_value, arguments, keywords)


def _gradient(
    f: Any, argnums: Any, with_value: bool, arguments: Sequence[Any], keywords: Any
) -> Any:
    places = argnums if isinstance(argnums, tuple) else (argnums,)
    if not all(
        isinstance(place, int) and -len(arguments) <= place < len(arguments) for place in places
    ):
        fail(f"argnums is {argnums}, but there are {len(arguments)} arguments")
    places = tuple(place % len(arguments) for place in places)
    primals = {place: arguments[place] for place in places}
    for place, primal in primals.items():
        if not _collected(primal, _varies):
            fail(f"argument {place} must hold floats to have a gradient, but is {describe(primal)}")

    def run(varying: dict[int, Any]) -> Any:
        result = decayed(
            calls.call(f, [varying.get(n, x) for n, x in enumerate(arguments)], keywords)
        )
        if not is_number(result) or not _varies(result):
            fail(f"a gradient needs a function that returns one float, not {describe(result)}")
        return result

    function = _Function.of(f, run, primals).define()
    value, adjoints = function.vjp(primals, [ssa(1, type_of(function.result))])
    gradient = (
        tuple(adjoints[n] for n in places) if isinstance(argnums, tuple) else adjoints[places[0]]
    )
    return (value, gradient) if with_value else gradient


def _gradient_function(f: Any, argnums: Any, with_value: bool) -> Builtin:
    places = calls.static(argnums)
    return Builtin(lambda *given, **named: _gradient(f, places, with_value, given, named), "grad")


implements(_derivatives.grad)(lambda f, argnums=0: _gradient_function(f, argnums, False))
implements(_derivatives.value_and_grad)(lambda f, argnums=0: _gradient_function(f, argnums, True))


@implements(_derivatives.vjp)
def _vjp(f: Any, *args: Any) -> tuple[Any, Builtin]:
    function = _Function.of(f, lambda varying: calls.call(f, varying), args).define()
    result, _ = function.emit("func.call")
    return result, Builtin(
        lambda cotangent: function.vjp(args, _seeds(result, cotangent))[1], "pullback"
    )


@implements(_derivatives.jvp)
def _jvp(f: Any, args: Any, tangents: Any) -> tuple[Any, Any]:
    if items_of(args) is None:
        fail(f"jvp() takes a tuple of arguments, not {describe(args)}")
    function = _Function.of(f, lambda varying: calls.call(f, varying), tuple(args)).define()
    seeds = _seeds(tuple(args), tangents) + [_zero_for(x) for x in function.captures if _is_real(x)]
    result, values = function.emit("sarek.jvp", seeds, list(filter(_is_real, function.outputs)))
    return result, _derivatives_of(result, values)


@implements(_derivatives.stop_gradient)
def _stop_gradient(x: Any) -> Any:
    def stop(leaf: Any) -> Any:
        if not isinstance(leaf, Array | Scalar) or not _varies(leaf) or context().in_kernel:
            return leaf
        value = _value_of(leaf)
        return _like(leaf, pure(f"sarek.stop_gradient {value} : {value.type}", value.type))

    return _map_leaves(stop, x)


@implements((_derivatives.custom_vjp, "__call__"))
def _call_custom(custom: _derivatives.custom_vjp, *arguments: Any, **keywords: Any) -> Any:
    context().guard(custom, "rule", custom.rule)
    name, around = custom.__name__, [body.name for body in context().bodies]
    # A rule may call its own function. Each derivative that is being taken needs one level of that.
    if around.count(_DERIVATIVE) <= around.count(f"the rule of '{name}'"):
        return calls.call(custom.__wrapped__, arguments, keywords)
    if custom.rule is None:
        fail(f"'{name}' has no derivative yet; give it one with defvjp()")
    bound = calls.bind(custom.__wrapped__, name, arguments, keywords)
    bound.apply_defaults()
    primals = tuple(
        x if any(x is y for y in (*arguments, *keywords.values())) else host.lift(x)
        for x in bound.args
    )
    function = _Function.of(
        custom, lambda xs: calls.call(custom.__wrapped__, xs), primals, "custom_vjp"
    )
    rule = _define_rule(name, custom.rule, function, primals)
    return function.define(f" attributes {{sarek.vjp = {rule}}}").emit("func.call")[0]


def _define_rule(name: str, rule: tuple[Any, Any], function: _Function, primals: Any) -> str:
    """A rule takes its function's arguments and captures, then its results, then their seeds."""
    forward, backward = rule
    inputs: list[Value] = []
    outputs: list[Value] = []
    with nests.body(f"the rule of '{name}'", Block(None)) as body:
        given = _as_parameters(primals, _varies, inputs)
        result = _as_parameters(function.result, _travels, outputs)
        cotangent = _as_parameters(result, _varies, outputs)
        _, residuals = iteration.unpacked(calls.call(forward, given), 2)
        adjoints = _seeds(given, calls.call(backward, [residuals, cotangent]))
        function.captures = list(dict.fromkeys(function.captures + writer().captures(body)))
        for captured in filter(_is_real, function.captures):
            if captured.block.root is not writer().prologue:
                fail(f"'{name}' has a custom derivative, so whatever varies must be its argument")
            adjoints.append(_zero_for(captured))
        emit(f"func.return {typed(adjoints)}")
    symbol = writer().symbol(f"{name}_vjp")
    signature = f"({parameters(inputs + function.captures + outputs)}) -> ({types(adjoints)})"
    writer().define(f"func.func private {symbol}{signature}", body)
    return symbol
