"""Sarek's array ops, on arrays and on Python functions that write their bodies."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from .._types import BOOL, INT, ArrayType, Element, ScalarType, Type
from .arithmetic import equal, select
from .arrays import Array, Shape, decayed, new_array, part_at
from .broadcasting import broadcast
from .context import Body, Unreachable, context, emit, fail, new_block, pure, pushed, writer
from .elements import element_type, pack, type_text, unpack
from .forms import is_visible
from .ir import Block, Value, names, parameters, typed, types
from .scalars import Number, Scalar, bounded, bounds_of, ssa
from .storage import Buffer, Formula, Tensor, index_list, strided_type
from .values import describe

Operator = Callable[[list[Any], list[Any]], Sequence[Any]]
"""Combines a left and a right value for each array."""


def refuse_in_kernel() -> None:
    if context().in_kernel:
        fail("a kernel cannot make an array like this; write a loop, over an sk.local array")


# Arrays as tensors


def tensor_of(array: Array) -> Value:
    """What the array holds now."""
    refuse_in_kernel()
    storage = array.storage
    if array.is_whole:
        return storage.tensor()
    if not array.rank:
        return scalar_tensor(array.get(), array.element)
    if array.path:
        records = replace(array, path=())
        return tensor_of(elementwise(lambda record: part_at(record, array.path), records))
    if not array.is_slice:
        return tensor_of(_gathered(array))

    order = sorted(range(array.rank), key=lambda number: array.axes[number].dimension or 0)
    if isinstance(storage, Buffer) and not context().body:
        whole = storage.snapshot(subview(array))
        array = _cropped(array, whole)
    else:
        whole = storage.tensor()
    result = whole
    if not array.with_axes(order).is_whole:
        type = type_text(ArrayType(array.element, array.rank))
        result = pure(
            f"tensor.extract_slice {whole}{slice_text(array)} : {whole.type} to {type}", type
        )
    return transposed(result, [order.index(number) for number in range(array.rank)])


def _gathered(array: Array) -> Array:
    moving = [number for number, axis in enumerate(array.axes) if axis.dimension is not None]
    source = array.with_axes(moving)
    if 0 < source.rank < array.rank:
        source = Array.of(Tensor(tensor_of(source), array.element, source.shape))
    return tabulate(array.shape, lambda *at: source.get(*(at[n] for n in moving), check=False))


def _cropped(array: Array, tensor: Value) -> Array:
    """The same axes, of a tensor that holds only this slice of the storage."""
    sizes = {axis.dimension: axis.size for axis in array.axes}
    shape = [sizes.get(dimension, 1) for dimension in range(len(array.origin))]
    axes = tuple(axis._replace(step=1) for axis in array.axes)
    return Array(Tensor(tensor, array.element, shape), (0,) * len(shape), axes)


def transposed(tensor: Value, order: list[int]) -> Value:
    if order == sorted(order):
        return tensor
    return pure(f"sarek.transpose {tensor} {order} : {tensor.type}", tensor.type)


def slice_text(array: Array, drops_dimensions: bool = True) -> str:
    """The offsets, sizes and strides of a slice."""
    offsets, sizes, strides = [], [], []
    axes = {axis.dimension: axis for axis in array.axes}
    for dimension, offset in enumerate(array.origin):
        axis = axes.get(dimension)
        # An empty view may start anywhere, but an empty slice may not.
        offsets.append(select(equal(axis.size, 0), 0, offset) if axis and offset != 0 else offset)
        sizes.append(ssa(axis.size if axis else 1).name if axis or not drops_dimensions else "1")
        strides.append(axis.step if axis else 1)
    return f"{index_list(offsets)} [{', '.join(sizes)}] {index_list(strides)}"


def subview(array: Array) -> Value:
    """A slice of a buffer, with all the buffer's dimensions."""
    assert isinstance(array.storage, Buffer)
    memref = array.storage.memref
    if array.is_whole:
        return memref
    type = strided_type(array.storage.element, len(array.origin))
    bounds = slice_text(array, drops_dimensions=False)
    return pure(f"memref.subview {memref}{bounds} : {memref.type} to {type}", type)


def scalar_tensor(value: Any, element: Element) -> Value:
    type = type_text(ArrayType(element, 0))
    return pure(f"tensor.from_elements {pack(value, element)} : {type}", type)


def copy(array: Array) -> Array:
    if context().in_kernel:
        return _formula(array.shape, lambda at: array.get(*at, check=False), [array])
    return new_array(tensor_of(array), array.element, array.shape)


def converted(array: Array, element: Element) -> Array:
    if array.element == element:
        return array
    if not array.rank:
        return new_array(scalar_tensor(array.get(), element), element, ())
    result: Array = elementwise(lambda value: unpack(pack(value, element), element), array)
    return result


# Bodies


@contextmanager
def body(name: str, block: Block | None = None) -> Iterator[Block]:
    now = context()
    heap = dict(now.heap)
    with pushed(now.bodies, Body(name, writer().block)), writer().inside(block or new_block()):
        try:
            yield writer().block
        except Unreachable as raised:
            fail(f"the function given to {name} always raises {raised}")
        finally:
            now.heap = heap


def row_type(array: Array) -> Type:
    return ArrayType(array.element, array.rank - 1) if array.rank > 1 else array.element


def _as_row(value: Value, array: Array) -> Any:
    if array.rank == 1:
        return unpack(value, array.element)
    row = Tensor(value, array.element, array.shape[1:])
    if (around := context().body) is not None:
        row.read_only = f"the function given to {around.name} cannot write to the row that it gets"
    return Array.of(row)


def _parameters(arrays: Sequence[Array]) -> tuple[list[Value], list[Any]]:
    values = [writer().value(type_text(row_type(array))) for array in arrays]
    return values, list(map(_as_row, values, arrays))


def sample_rows(arrays: Sequence[Array]) -> list[Any]:
    """Stand-ins for a row of each array, for code that is written only to learn its types."""
    return _parameters(arrays)[1]


def _from_row(row: Any, array: Array) -> Value:
    if array.rank == 1:
        return pack(decayed(row), array.element)
    if not isinstance(row, Array) or row.rank != array.rank - 1:
        fail(f"expected a row of {describe(array)}, but got {describe(row)}")
    return tensor_of(converted(row, array.element))


def _operands(keyword: str, arrays: Sequence[Array]) -> str:
    return f"{keyword}({typed([tensor_of(array) for array in arrays])})"


def _like(op: str, arrays: Sequence[Array]) -> list[Array]:
    """Emits an op whose results have the types and shapes of these arrays."""
    results = emit(op, *(type_text(ArrayType(array.element, array.rank)) for array in arrays))
    return [new_array(r, a.element, a.shape) for r, a in zip(results, arrays, strict=True)]


def _combining(
    name: str, arrays: Sequence[Array], neutral: Sequence[Any], operator: Operator
) -> str:
    neutrals = list(map(_from_row, neutral, arrays))
    with body(name) as block:
        (left_values, left), (right_values, right) = _parameters(arrays), _parameters(arrays)
        emit(f"sarek.yield {typed(list(map(_from_row, operator(left, right), arrays)))}")
    return f"neutral({typed(neutrals)}) ({parameters(left_values + right_values)}) {block.text()}"


# The ops


def map_rows(name: str, arrays: Sequence[Array], function: Callable[..., list[Any]]) -> list[Array]:
    inputs = _operands("ins", arrays)
    made: list[tuple[Element, Shape]] = []
    with body(name) as block:
        values, rows = _parameters(arrays)
        yielded = []
        for output in map(decayed, function(*rows)):
            is_row = isinstance(output, Array)
            made.append((output.element, output.shape) if is_row else (element_type(output), ()))
            yielded.append(tensor_of(output) if is_row else pack(output, made[-1][0]))
        emit(f"sarek.yield {typed(yielded)}")
    texts = [type_text(ArrayType(element, len(shape) + 1)) for element, shape in made]
    op = f"sarek.map {inputs} -> ({', '.join(texts)}) ({parameters(values)}) {block.text()}"
    length = min((array.shape[0] for array in arrays), key=lambda size: isinstance(size, Scalar))
    return [
        new_array(
            result, element, [length, *(size if is_visible(size) else None for size in shape)]
        )
        for result, (element, shape) in zip(emit(op, *texts), made, strict=True)
    ]


def iota(size: Number, type: ScalarType = INT) -> Array:
    if context().in_kernel:
        return Array.of(Formula(lambda at: unpack(ssa(at[0], type), type), type, [size], []))
    text = type_text(ArrayType(type, 1))
    return Array.of(Tensor(pure(f"sarek.iota {ssa(size)} : {text}", text), type, [size]))


def map_indices(name: str, shape: Shape, function: Callable[..., list[Any]]) -> list[Array]:
    def level(*outer: Number) -> list[Any]:
        if len(outer) == len(shape):
            return function(*outer)
        size = shape[len(outer)]
        last = max(0, bounds_of(size)[1] - 1)
        return map_rows(name, [iota(size)], lambda index: level(*outer, bounded(index, 0, last)))

    return level()


def tabulate(shape: Shape, function: Callable[..., Any], reads: Sequence[Array] = ()) -> Array:
    """A kernel calls the function as elements are read, so must know of all that it `reads`."""
    if context().in_kernel:
        # With another axis, none of them passes for an array that is read in step.
        return _formula(shape, lambda at: function(*at), [x.with_new_axis(0) for x in reads])
    return map_indices("an array function", shape, lambda *at: [function(*at)])[0]


def full(shape: Shape, value: Any, element: Element) -> Array:
    result = pack(value, element) if shape else scalar_tensor(value, element)
    for rank, size in enumerate(reversed(shape), start=1):
        op = f"sarek.replicate {ssa(size)}, {result} : {result.type}"
        result = pure(op, type_text(ArrayType(element, rank)))
    return new_array(result, element, shape)


def elementwise(function: Callable[..., Any], *operands: Any, core: int = 0) -> Any:
    """Applies a function at each place of the broadcast arrays. It gets their last `core` axes."""
    operands = tuple(map(decayed, operands))
    places = [place for place, operand in enumerate(operands) if isinstance(operand, Array)]
    if not places:
        return function(*operands)
    shape, arrays = broadcast([operands[place] for place in places], core)

    def apply(values: Sequence[Any]) -> Any:
        given = dict(zip(places, values, strict=True))
        return function(*(given.get(place, operand) for place, operand in enumerate(operands)))

    def level(depth: int, rows: list[Any]) -> Any:
        if depth == len(shape):
            return apply(rows)
        walked = [place for place, mask in enumerate(moves) if mask[depth]]

        def inside(*values: Any) -> list[Any]:
            given = dict(zip(walked, values, strict=False))
            return [level(depth + 1, [given.get(place, row) for place, row in enumerate(rows)])]

        inputs = [rows[place] for place in walked] or [iota(shape[depth])]
        return map_rows("an array function", inputs, inside)[0]

    if shape and context().in_kernel:
        reads = [operands[place].with_new_axis(0) if core else operands[place] for place in places]
        return _formula(shape, lambda at: apply([a.get(*at, check=False) for a in arrays]), reads)
    moves = [[axis.dimension is not None for axis in array.axes[: len(shape)]] for array in arrays]
    still = [[number for number, moving in enumerate(mask) if not moving] for mask in moves]
    return level(
        0, [decayed(a.with_axes(s, keep=False)) for a, s in zip(arrays, still, strict=True)]
    )


def _formula(shape: Shape, compute: Callable[[Sequence[Number]], Any], reads: list[Array]) -> Array:
    with writer().inside(new_block()):
        sample = compute([Scalar(writer().value("index"), INT) for _ in shape])
    if isinstance(sample, Array):
        refuse_in_kernel()
    element = element_type(sample)
    storage = Formula(lambda at: unpack(pack(compute(at), element), element), element, shape, reads)
    return Array.of(storage)


def repeat_times(
    count: Number, initial: list[Value], step: Callable[..., list[Value]]
) -> list[Value]:
    """An `scf.for` whose body changes nothing but buffers, and the values that it carries."""
    bounds = f"{ssa(0)} to {ssa(count)} step {ssa(1)}"
    with writer().inside(new_block()) as block:
        index = Scalar(writer().value("index"), INT, (0, max(0, bounds_of(count)[1] - 1)))
        carried = [writer().value(value.type) for value in initial]
        emit(f"scf.yield {typed(step(index, *carried))}")
    pairs = ", ".join(f"{a} = {b}" for a, b in zip(carried, initial, strict=True))
    carrying = f" iter_args({pairs}) -> ({types(initial)})" if initial else ""
    op = f"scf.for {index.value} = {bounds}{carrying} {block.text()}"
    return emit(op, *(value.type for value in initial))


def reduce(
    name: str,
    arrays: Sequence[Array],
    neutral: Sequence[Any],
    operator: Operator,
    commutative: bool = False,
) -> list[Any]:
    if context().in_kernel and all(array.rank == 1 for array in arrays):

        def step(index: Number, *carried: Value) -> list[Value]:
            right = [array.get(index) for array in arrays]
            return list(
                map(_from_row, operator(list(map(_as_row, carried, arrays)), right), arrays)
            )

        results = repeat_times(arrays[0].shape[0], list(map(_from_row, neutral, arrays)), step)
    else:
        op = f"sarek.reduce {'commutative ' * commutative}{_operands('ins', arrays)}"
        op += " " + _combining(name, arrays, neutral, operator)
        results = emit(op, *(type_text(row_type(array)) for array in arrays))
    return [
        new_array(result, a.element, a.shape[1:]) if a.rank > 1 else unpack(result, a.element)
        for result, a in zip(results, arrays, strict=True)
    ]


def scan(
    name: str,
    arrays: Sequence[Array],
    neutral: Sequence[Any],
    operator: Operator,
    exclusive: bool = False,
) -> list[Array]:
    op = f"sarek.scan {'exclusive ' * exclusive}{_operands('ins', arrays)}"
    return _like(f"{op} {_combining(name, arrays, neutral, operator)}", arrays)


def filter_rows(name: str, arrays: Sequence[Array], keeps: Callable[..., Number]) -> list[Array]:
    inputs = _operands("ins", arrays)
    with body(name) as block:
        values, rows = _parameters(arrays)
        emit(f"sarek.yield {typed([ssa(keeps(*rows), BOOL)])}")
    texts = [type_text(ArrayType(array.element, array.rank)) for array in arrays]
    results = emit(f"sarek.filter {inputs} ({parameters(values)}) {block.text()}", *texts)
    kept: list[Array] = []
    for result, array in zip(results, arrays, strict=True):
        length = kept[0].shape[0] if kept else None
        kept.append(new_array(result, array.element, [length, *array.shape[1:]]))
    return kept


def _moves(into: Sequence[Array], at: Sequence[Array], values: Sequence[Array]) -> str:
    values = [converted(x, target.element) for x, target in zip(values, into, strict=True)]
    return f"{_operands('into', into)} {_operands('at', at)} {_operands('ins', values)}"


def scatter(into: Sequence[Array], at: Sequence[Array], values: Sequence[Array]) -> list[Array]:
    return _like(f"sarek.scatter {_moves(into, at, values)}", into)


def hist(
    name: str,
    into: Sequence[Array],
    at: Sequence[Array],
    values: Sequence[Array],
    neutral: Sequence[Any],
    operator: Operator,
) -> list[Array]:
    bins = [array.with_axes(range(len(at) - 1), keep=False) for array in into]
    op = f"sarek.hist {_moves(into, at, values)} {_combining(name, bins, neutral, operator)}"
    return _like(op, into)


def sort(arrays: Sequence[Array], descending: bool = False) -> list[Array]:
    key = arrays[0].element
    if arrays[0].rank != 1 or not isinstance(key, ScalarType):
        fail("the keys of a sort must be a 1-D array of numbers")
    keywords = "descending " * descending + "unsigned " * (key.dtype.kind in "bu")
    return _like(f"sarek.sort {keywords}{_operands('ins', arrays)}", arrays)


def concatenate(arrays: Sequence[Array], axis: int, shape: Shape) -> Array:
    tensors = [tensor_of(array) for array in arrays]
    type = tensors[0].type
    op = f"tensor.concat dim({axis}) {names(tensors)} : ({types(tensors)}) -> {type}"
    return new_array(pure(op, type), arrays[0].element, shape)


def from_elements(values: Sequence[Any], element: Element) -> Array:
    text = type_text(element)
    type, listed = f"tensor<{len(values)}x{text}>", names(pack(v, element) for v in values)
    refuse_in_kernel()
    exact = pure(f"tensor.from_elements {listed} : {type}", type)
    loose = pure(f"tensor.cast {exact} : {type} to tensor<?x{text}>", f"tensor<?x{text}>")
    return new_array(loose, element, [len(values)])
