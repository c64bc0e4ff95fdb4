"""`view[...] = value`, for each kind of storage."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from .._types import INT, Element
from .arrays import Array, Shape, decayed, product, to_buffer, with_part
from .broadcasting import broadcast_to
from .context import context, emit, fail, pure, writer
from .elements import pack, type_text, unpack
from .ir import Block, Value, names, parameters, typed
from .nests import converted, elementwise, full, repeat_times, slice_text, subview, tensor_of
from .reshapes import Reshaped, in_shape, unravel
from .scalars import Number, Scalar, bounds_of, ssa
from .storage import Buffer, Formula, Tensor

MOST_THREADS = 2**48
"""More than any launch lives to run."""


def assign(target: Array, value: Any) -> None:
    """As in NumPy, all of the value is read before any of the target is written."""
    value, may_clobber = decayed(value), False
    if isinstance(value, Array):
        if value.is_same_view(target):
            return
        # An operand that is the target is not stretched: the result would then not fit.
        may_clobber = _could_clobber(target, value)
        value = decayed(broadcast_to(value, target.shape))
    if not target.rank:
        return target.put(value)
    if not isinstance(value, Array):
        value = unpack(pack(value, target.element), target.element)

    storage = target.storage
    if context().in_kernel:
        _assign_in_kernel(target, value, may_clobber)
    elif isinstance(storage, Reshaped):
        scratch = Tensor(storage.tensor(), storage.element, storage.shape)
        assign(replace(target, storage=scratch), value)
        assign(storage.source, in_shape(Array.of(scratch), storage.source.shape))
    elif isinstance(storage, Tensor):
        _assign_to_tensor(target, storage, value)
    else:
        _assign_to_buffer(target, value)


def buffer_like(array: Array) -> Array:
    return Array.of(Buffer(to_buffer(tensor_of(array)), array.element, array.shape))


def write_each(target: Array, shape: Shape, write: Callable[..., None]) -> None:
    """Loops in sequence over the points of a shape. The body changes nothing but `target`."""
    storage = target.storage.base
    tensors = [storage] if isinstance(storage, Tensor) else []

    def loop(at: tuple[Number, ...], carried: Sequence[Value]) -> list[Value]:
        if len(at) < len(shape):
            return repeat_times(shape[len(at)], [*carried], lambda k, *now: loop((*at, k), now))
        context().heap.update(zip(tensors, carried, strict=True))
        write(*at)
        return [tensor.tensor() for tensor in tensors]

    results = loop((), [tensor.tensor() for tensor in tensors])
    context().heap.update(zip(tensors, results, strict=True))


def _in_storage_order(target: Array, value: Array) -> tuple[Array, Array]:
    moving = [number for number, axis in enumerate(target.axes) if axis.dimension is not None]
    order = sorted(moving, key=lambda number: target.axes[number].dimension or 0)
    return target.with_axes(order), converted(value.with_axes(order), target.element)


def _assign_to_tensor(target: Array, storage: Tensor, value: Any) -> None:
    if target.path:
        path, target = target.path, replace(target, path=())
        value = elementwise(lambda whole, part: with_part(whole, path, part), target, value)
    elif not isinstance(value, Array):
        value = full(target.shape, value, target.element)
    target, value = _in_storage_order(target, value)
    source = tensor_of(value)
    storage.prepare_to_write()
    if target.is_whole:
        context().heap[storage] = source
    else:
        place = f"{storage.tensor()}{slice_text(target)} : {source.type} into {storage.tensor_type}"
        storage.become(f"tensor.insert_slice {source} into {place}")


def _assign_to_buffer(target: Array, value: Any) -> None:
    if not isinstance(value, Array):
        return _launch_over(target.shape, lambda at: target.at(*at, check=False).put(value))
    if target.path or not target.is_slice:
        source = buffer_like(value)
        return _launch_over(
            target.shape, lambda at: target.at(*at, check=False).put(source.get(*at))
        )
    target, value = _in_storage_order(target, value)
    for dimension in range(len(target.origin)):
        if all(axis.dimension != dimension for axis in target.axes):
            value = value.with_new_axis(dimension)
    tensor, destination = tensor_of(value), subview(target)
    target.storage.prepare_to_write()
    staged = to_buffer(tensor)
    emit(f"memref.copy {staged}, {destination} : {staged.type} to {destination.type}")


def _assign_in_kernel(target: Array, value: Any, may_clobber: bool = False) -> None:
    if isinstance(value, Array) and may_clobber:
        if any(isinstance(size, Scalar) for size in value.shape):
            fail("the two sides may overlap, and a kernel cannot copy an array of unknown size")
        staged = allocate("memref.alloca()", value.shape, value.element)
        _assign_in_kernel(staged, value)
        value = staged

    def write(*at: Number) -> None:
        element = value.get(*at, check=False) if isinstance(value, Array) else value
        target.at(*at, check=False).put(element)

    write_each(target, target.shape, write)


def _could_clobber(target: Array, source: Array) -> bool:
    """Whether writing one element may change another that is yet to be read."""
    if isinstance(source.storage, Formula):
        in_step = target if source.is_whole else target.with_new_axis(0)
        return any(_could_clobber(in_step, operand) for operand in source.storage.reads)
    if isinstance(source.storage, Reshaped) and not source.is_same_view(target):
        return _could_clobber(target.with_new_axis(0), source.storage.source)
    mine, theirs = target.storage.base, source.storage.base
    return (mine is theirs or theirs in mine.aliases) and not source.is_same_view(target)


def allocate(op: str, shape: Sequence[int], element: Element, space: str = "") -> Array:
    """A kernel's own array."""
    type = f"memref<{''.join(f'{size}x' for size in shape)}{type_text(element)}{space}>"
    buffer = Buffer(emit(f"{op} : {type}", type)[0], element, shape)
    buffer.is_scoped = True
    return Array.of(buffer)


def launch_range(shape: Shape) -> str:
    """`x` is the last axis, and `z` stands for all but the last two."""
    sizes = [*reversed(shape[-2:]), *([product(shape[:-2])] if len(shape) > 2 else [])]
    return f"range({names(map(ssa, sizes or [1]))})"


def launch_indices(shape: Shape) -> list[Number]:
    def global_id(axis: str, size: Number) -> Scalar:
        bounds = 0, max(0, min(bounds_of(size)[1] - 1, MOST_THREADS))
        return Scalar(pure(f"sarek.global_id {axis}", "index"), INT, bounds)

    last = [global_id(axis, size) for axis, size in zip("xy", reversed(shape), strict=False)]
    first = unravel(global_id("z", MOST_THREADS), shape[:-2]) if len(shape) > 2 else []
    return [*first, *reversed(last)]


def launch(name: str, kernel: Block, sizes: str) -> None:
    """Defines a kernel whose arguments are the values that it uses, and launches it."""
    with writer().inside(kernel):
        emit("sarek.return")
    symbol, arguments = writer().symbol(name), writer().captures(kernel)
    writer().define(f"sarek.kernel {symbol}({parameters(arguments)})", kernel)
    emit(f"sarek.launch {symbol} {sizes} args({typed(arguments)})")


def _launch_over(shape: Shape, write: Callable[[list[Number]], None]) -> None:
    with writer().inside(Block(None)) as kernel:
        write(launch_indices(shape))
    launch("assign", kernel, launch_range(shape))
