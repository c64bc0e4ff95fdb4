"""Kernels: their launches, ids, memory, atomics, intrinsics and `print`."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _operations
from .._translation import Launch
from .._types import INT, ScalarType
from . import calls, creation, expressions, indexing, nests, operators
from .arithmetic import adopt
from .arrays import Array, Shape, decayed
from .context import Unreachable, context, emit, fail, pure, writer
from .control import branch
from .elements import type_text
from .ir import Block, names, quoted, typed, types
from .iteration import SoleIndex
from .library import FUNCTIONS, constant, implements
from .reshapes import Reshaped
from .scalars import (
    FLOAT64,
    INT32,
    INT64,
    Number,
    Scalar,
    is_float,
    promote,
    ssa,
    strong,
    type_of,
)
from .storage import Buffer
from .values import STALE, describe
from .writes import MOST_THREADS, allocate, launch, launch_indices, launch_range

_FLOAT32 = ScalarType(np.dtype(np.float32))
_DEFAULT_BLOCK = (256,)


def run_kernel(name: str, run: Callable[[], Any], how: Launch, sizes: Shape) -> None:
    now = context()
    if now.in_kernel or now.body:
        fail("a kernel cannot be launched from another, from an array op or from a derivative")
    now.launch, now.launch_sizes = how, sizes
    try:
        with writer().inside(Block(None)) as kernel:
            if run() is not None:
                fail("a kernel cannot return a value; write it to an array")
    except Unreachable:
        pass
    finally:
        now.launch = None
    now.heap = {storage: x for storage, x in now.heap.items() if writer().sees(storage.block)}
    if how.block is None:
        launch(name, kernel, launch_range(sizes))
    else:
        block = ", ".join(map(str, how.block))
        launch(name, kernel, f"grid({names(map(ssa, sizes))}) block({block})")


def launch_method(
    kernel: Any,
    *arguments: Any,
    shape: Any = None,
    grid: Any = None,
    block: Any = None,
    **keywords: Any,
) -> None:
    if (shape is None) == (grid is None) or (shape is not None and block is not None):
        fail("launch() takes either shape=, or grid= and perhaps block=")
    sizes = creation.shape_of(grid if shape is None else shape)
    threads = calls.static(creation.sizes_of(_DEFAULT_BLOCK if block is None else block))
    how = Launch(len(sizes), threads if shape is None else None)
    run_kernel(kernel.__name__, lambda: calls.call(kernel, arguments, keywords), how, sizes)


def _launch(name: str, has_blocks: bool | None = None) -> Launch:
    how = context().launch
    if how is None:
        fail(f"{name}() can only be used in a kernel")
    if has_blocks is not None and has_blocks != (how.block is not None):
        fail(f"{name}() needs a launch with {'grid=' if has_blocks else 'shape='}")
    return how


@implements(_operations.index)
def _index() -> Any:
    _launch("sk.index", has_blocks=False)
    indices = launch_indices(context().launch_sizes)
    if len(indices) != 1:
        return tuple(indices)
    return SoleIndex(indices[0].value, INT, indices[0].bounds)


def _position(name: str, axis: Any = 0) -> Number:
    block = _launch(f"sk.{name}", has_blocks=True if name != "global_id" else None).block
    if constant(axis, "the axis") not in (0, 1, 2):
        fail("the axis must be 0, 1 or 2")
    threads = (*(block or ()), 1, 1, 1)[axis]
    if name == "block_dim":
        return threads
    least = 1 if name == "grid_dim" else 0
    greatest = threads - 1 if name == "thread_id" else MOST_THREADS
    return Scalar(pure(f"sarek.{name} {'xyz'[axis]}", "index", cheap=True), INT, (least, greatest))


for _name in ("thread_id", "block_id", "block_dim", "grid_dim", "global_id"):
    FUNCTIONS[getattr(_operations, _name)] = functools.partial(_position, _name)


def _fixed_shape(shape: Any) -> list[int]:
    return [constant(size, "the size of a kernel's array") for size in creation.shape_of(shape)]


@implements(_operations.shared)
def _shared(shape: Any, dtype: Any) -> Array:
    _launch("sk.shared", has_blocks=True)
    space = ", #gpu.address_space<workgroup>"
    return allocate("sarek.shared", _fixed_shape(shape), creation.element_for(dtype), space)


@implements(_operations.local)
def _local(shape: Any, dtype: Any) -> Array:
    _launch("sk.local")
    return allocate("memref.alloca()", _fixed_shape(shape), creation.element_for(dtype))


@implements(_operations.barrier)
def _barrier() -> None:
    _launch("sk.barrier", has_blocks=True)
    emit("sarek.barrier")
    context().heap.update(dict.fromkeys(context().formulas, STALE))


# Atomics

# For floats, signed integers and unsigned ones.
_ATOMIC_KINDS = {
    "add": ("addf", "addi", "addi"),
    "min": ("minimumf", "mins", "minu"),
    "max": ("maximumf", "maxs", "maxu"),
    "exchange": ("assign",) * 3,
    "and": (None, "andi", "andi"),
    "or": (None, "ori", "ori"),
    "xor": (None, "xori", "xori"),
}


def _atomic(name: str, array: Any, index: Any, *operands: Any) -> Scalar:
    _launch(f"sk.atomic_{name}")
    if not isinstance(array, Array):
        fail(f"an atomic works on an array, not on {describe(array)}")
    view, type = indexing.place_of(array, index), array.element
    while isinstance(view.storage, Reshaped):
        view = view.storage.place(view.origin)
    if view.rank or view.path or not isinstance(type, ScalarType) or type.dtype.itemsize < 4:
        fail("an atomic works on one element of an array of 32-bit or 64-bit numbers")
    buffer = view.storage
    buffer.prepare_to_write()
    if not isinstance(buffer, Buffer):
        context().needs_buffers(buffer.origins)
        fail("a kernel cannot use this array; launch it on a .copy()")
    values = [ssa(adopt(operators.number(operand), type), type) for operand in operands]
    text = type_text(type)
    if name == "cas":
        return Scalar(
            emit(f"sarek.atomic_cas {names(values)}, {buffer.place(view.origin)}", text)[0], type
        )
    kind = _ATOMIC_KINDS[name]["fiu".index(type.dtype.kind)] or fail(f"'{name}' needs integers")
    place, _, memref = buffer.place(view.origin).partition(" : ")
    op = f"memref.atomic_rmw {kind} {values[0]}, {place} : ({text}, {memref}) -> {text}"
    return Scalar(emit(op, text)[0], type)


def _implements_atomic(name: str) -> None:
    FUNCTIONS[getattr(_operations, f"atomic_{name}")] = lambda array, index, value: _atomic(
        name, array, index, value
    )


for _name in ("add", "min", "max", "exchange"):
    _implements_atomic(_name)


@implements(_operations.atomic_cas)
def _atomic_cas(array: Any, index: Any, expected: Any, desired: Any) -> Scalar:
    return _atomic("cas", array, index, expected, desired)


# Intrinsics

_MODULE_TYPES = {"Float32": _FLOAT32, "Float64": FLOAT64, "Int32": INT32, "Int64": INT64}
_CHEAP_WORDS = {"abs", "fma", "max", "min", "of_bits", "popcount", "to_bits"}
_BITS = {_FLOAT32: INT32, FLOAT64: INT64, INT32: _FLOAT32, INT64: FLOAT64}


def _signature(name: str, given: Sequence[ScalarType]) -> tuple[list[ScalarType], list[ScalarType]]:
    """The types of the operands and results of an entry of the standard library."""
    *modules, word = name.split(".")
    own = _MODULE_TYPES.get(modules[-1]) if modules else None
    common = own or (strong(functools.reduce(promote, given)) if given else INT32)
    named = _MODULE_TYPES.get(word[3:].capitalize())
    if word in ("block_barrier", "block_fence", "device_fence"):
        return [], []
    if word in ("bits", "uniform", "normal", "philox"):
        results = {"bits": [INT32], "philox": [INT32] * 4}.get(word, [_FLOAT32])
        return [INT64] * len(given), results
    if word == "ballot":
        return [strong(type_of(True))], [INT64]
    if word.startswith("shuffle") and given:
        return [strong(given[0]), INT32], [strong(given[0])]
    if word.startswith("of_") and (named or own or common in _BITS):
        result = own or _BITS.get(common, _FLOAT32)
        return [named or _BITS.get(result, result)], [result]
    if word.startswith("to_") and (named or common in _BITS):
        return [common], [named or _BITS[common]]
    return [common] * len(given), [common]


@implements((_operations.Intrinsic, "__call__"))
def _call_intrinsic(intrinsic: _operations.Intrinsic, *arguments: Any) -> Any:
    name = intrinsic.name
    word = name.rpartition(".")[2]
    if (kind := word.removeprefix("atomic_")) != word and kind in (*_ATOMIC_KINDS, "cas"):
        count = 2 if kind == "cas" else 1
        if len(arguments) <= count:
            fail(f"{name} takes an array, its indices and {count} more")
        return _atomic(kind, arguments[0], arguments[1:-count], *arguments[-count:])

    def apply(*numbers: Number) -> Any:
        wanted, results = _signature(name, [type_of(number) for number in numbers])
        if len(wanted) != len(numbers):
            fail(f"{name} takes {len(wanted)} operands, not {len(numbers)}")
        operands, texts = list(map(ssa, numbers, wanted)), list(map(type_text, results))
        signature = f"({types(operands)}) -> ({', '.join(texts)})"
        op = f"sarek.intrinsic {quoted(name)}({names(operands)}) : {signature}"
        values = [pure(op, *texts, cheap=True)] if word in _CHEAP_WORDS else emit(op, *texts)
        scalars = tuple(map(Scalar, values, results))
        return scalars[0] if len(scalars) == 1 else scalars or None

    return nests.elementwise(apply, *map(operators.numeric, arguments))


@implements(_operations.intrinsic)
def _intrinsic(name: str) -> Any:
    return calls.evaluate_now(_operations.intrinsic, name)


# Printing


@implements(print)
def _print(*values: Any, sep: str = " ", end: str = "\n", flush: bool = False) -> None:
    _launch("print")
    parts = [part for value in values for part in (sep, *expressions.text_parts(decayed(value)))]
    _print_parts([*parts[1:], end])


def _print_parts(parts: list[Any]) -> None:
    template, values = "", []
    for place, part in enumerate(parts):
        if isinstance(part, str):
            template += part.replace("%", "%%")
            continue
        number, style = part
        type = strong(type_of(number))
        if type.dtype.kind == "b" and not style:

            def spelled(word: str, place: int = place) -> None:
                _print_parts([*parts[:place], word, *parts[place + 1 :]])

            branch(number, lambda: spelled("True"), lambda: spelled("False"))
            return
        if not (style_parts := re.fullmatch(r"([+ ]?0?\d*(?:\.\d+)?)([dxXeEfFgG]?)", style)):
            fail(f"a kernel cannot print with the format '{style}'")
        options, conversion = style_parts.groups()
        conversion = conversion or ("g" if is_float(type) else "d")
        if conversion in "eEfFgG" and not is_float(type):
            type = _FLOAT32 if type.dtype.itemsize < 4 else FLOAT64
        template += (
            f"%{options}{'u' if conversion == 'd' and type.dtype.kind == 'u' else conversion}"
        )
        values.append(ssa(number, type))
    emit(f"sarek.printf {quoted(template)}" + (f", {typed(values)}" if values else ""))
