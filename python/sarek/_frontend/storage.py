"""The memory behind arrays. Views of one array share its storage, so they see each other's writes.

| storage | is | a write |
|---|---|---|
| `Tensor` | a tensor, which the compiler is free to fuse away | makes a new one, kept in the heap |
| `Buffer` | a memref: the caller's memory, or a kernel's | happens there and then |
| `Formula` | in a kernel, an expression that is computed as it is read | is an error |

Every array starts as a tensor. If that cannot give NumPy's meaning, the translation starts again
with a buffer in its place.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .._types import INT, ArrayType, Element
from .context import DenseCopy, Origin, context, emit, fail, pure, writer
from .elements import pack, type_text, unpack
from .ir import Value, names
from .scalars import ANY_SIZE, Bounds, Number, Scalar, ssa
from .values import STALE

if TYPE_CHECKING:
    from .arrays import Array


def size_of(array: Value, dimension: int, bounds: Bounds = ANY_SIZE) -> Scalar:
    dialect = array.type.partition("<")[0]
    op = f"{dialect}.dim {array}, {ssa(dimension)} : {array.type}"
    return Scalar(pure(op, "index"), INT, bounds)


def index_list(indices: Sequence[Number]) -> str:
    return f"[{names(ssa(index, INT) for index in indices)}]"


def strided_type(element: Element, rank: int) -> str:
    strides = ", ".join("?" * rank)
    return f"memref<{'?x' * rank}{type_text(element)}, strided<[{strides}], offset: ?>>"


class Storage:
    checks_indices = False

    def __init__(self, element: Element, shape: Sequence[Number]) -> None:
        self.element = element
        self.shape = tuple(shape)
        self.block = writer().block
        self.body = context().body
        self.origins: frozenset[Origin] = frozenset([writer().location])
        self.read_only: str | None = None
        """Why it cannot be written."""
        self.aliases: set[Storage] = set()
        """Others that are the same memory on some path through the program."""

    @property
    def base(self) -> Storage:
        """The storage that owns the memory."""
        return self

    @property
    def tensor_type(self) -> str:
        return type_text(ArrayType(self.element, len(self.shape)))

    def load(self, indices: Sequence[Number]) -> Any:
        op = f"tensor.extract {self.tensor()}{index_list(indices)} : {self.tensor_type}"
        return unpack(pure(op, type_text(self.element)), self.element)

    def store(self, indices: Sequence[Number], value: Any) -> None:
        raise NotImplementedError

    def tensor(self) -> Value:
        """All that it holds now."""
        raise NotImplementedError

    def prepare_to_read(self) -> None:
        if context().heap.get(self) is STALE:
            self._cannot_tell_apart()

    def prepare_to_write(self) -> None:
        if self.read_only:
            fail(self.read_only, ValueError)
        if (body := context().body) and body is not self.body:
            fail(f"the function given to {body.name} cannot write to an array from outside it")
        self.prepare_to_read()
        for alias in self.aliases:
            if not (isinstance(self, Buffer) and isinstance(alias, Buffer)):
                context().heap[alias] = STALE

    @property
    def arguments(self) -> set[int]:
        return {origin for origin in self.origins if isinstance(origin, int)}

    def _cannot_tell_apart(self) -> None:
        if not context().in_kernel:
            origins = self.origins.union(*(alias.origins for alias in self.aliases))
            context().needs_buffers(origins)
            context().needs_buffers(frozenset(DenseCopy(n) for n in origins if isinstance(n, int)))
        fail(
            "this array may or may not share its memory with another, and one of them is written; "
            "use .copy() to keep them apart"
        )


class Tensor(Storage):
    checks_indices = True

    def __init__(self, initial: Value, element: Element, shape: Sequence[Number]) -> None:
        super().__init__(element, shape)
        self.initial = initial

    def tensor(self) -> Value:
        self.prepare_to_read()
        if context().in_kernel:
            context().needs_buffers(self.origins)
            fail("a kernel cannot use this array; launch it on a .copy()")
        current: Value = context().heap.get(self, self.initial)
        return current

    def store(self, indices: Sequence[Number], value: Any) -> None:
        self.prepare_to_write()
        place = f"{self.tensor()}{index_list(indices)}"
        self.become(f"tensor.insert {pack(value, self.element)} into {place} : {self.tensor_type}")

    def become(self, op: str) -> None:
        (context().heap[self],) = emit(op, self.tensor_type)

    def prepare_to_write(self) -> None:
        super().prepare_to_write()
        if self.arguments:
            self._cannot_tell_apart()


class Buffer(Storage):
    checks_indices = True

    def __init__(self, memref: Value, element: Element, shape: Sequence[Number]) -> None:
        super().__init__(element, shape)
        self.memref = memref
        self.is_scoped = False
        """Its memory lasts only as long as the block that made it."""

    @property
    def can_travel(self) -> bool:
        return not context().body and (writer().sees(self.block) or not self.is_scoped)

    def place(self, indices: Sequence[Number]) -> str:
        return f"{self.memref}{index_list(indices)} : {self.memref.type}"

    def load(self, indices: Sequence[Number]) -> Any:
        if context().body:
            return super().load(indices)
        self.prepare_to_read()
        (loaded,) = emit(f"memref.load {self.place(indices)}", type_text(self.element))
        return unpack(loaded, self.element)

    def store(self, indices: Sequence[Number], value: Any) -> None:
        self.prepare_to_write()
        emit(f"memref.store {pack(value, self.element)}, {self.place(indices)}")

    def tensor(self) -> Value:
        bodies = context().bodies
        with writer().inside(bodies[0].around if bodies else writer().block):
            return self.snapshot(self.memref)

    def snapshot(self, part: Value) -> Value:
        self.prepare_to_read()
        op = f"bufferization.to_tensor {part} : {part.type} to {self.tensor_type}"
        return writer().pure(op, self.tensor_type, epoch=context().epoch)

    def prepare_to_write(self) -> None:
        super().prepare_to_write()
        context().written |= self.arguments
        context().epoch += 1


class Formula(Storage):
    def __init__(
        self,
        compute: Callable[[Sequence[Number]], Any],
        element: Element,
        shape: Sequence[Number],
        reads: Sequence[Array],
    ) -> None:
        super().__init__(element, shape)
        self.compute = compute
        self.read_only = "a kernel cannot write to the result of an expression; use sk.local"
        self.reads = reads
        if reads:
            context().formulas.append(self)
        for array in reads:
            for storage in (array.storage.base, *array.storage.base.aliases):
                if isinstance(storage, Buffer):
                    storage.aliases.add(self)

    def load(self, indices: Sequence[Number]) -> Any:
        if context().heap.get(self) is STALE:
            fail(
                "a kernel computes an array expression where it is read, and an array in this one "
                "has been written since; store the result in an sk.local array first"
            )
        return self.compute(indices)

    def store(self, indices: Sequence[Number], value: Any) -> None:
        self.prepare_to_write()
