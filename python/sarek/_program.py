"""Programs that are written in MLIR."""

from __future__ import annotations

import enum
import numbers
import operator
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _arguments, _dlpack, _native, _records
from ._devices import Device
from ._native import Form, Output
from ._specialisation import Specialisation, load_program, remember
from ._types import (
    NONE,
    ArrayType,
    DType,
    Element,
    RecordType,
    ScalarType,
    TupleType,
    VariantType,
    dtype_of,
)

Source: TypeAlias = str | bytes | os.PathLike[str]

_Kind = enum.IntEnum(
    "_Kind", "BOOL INTEGER UNSIGNED FLOAT BFLOAT RECORD TUPLE VARIANT TENSOR MEMREF"
)
_NUMPY_KINDS = {_Kind.BOOL: "b", _Kind.INTEGER: "i", _Kind.UNSIGNED: "u", _Kind.FLOAT: "f"}


def compile(
    source: Source,
    *,
    entry: str = "main",
    libraries: Iterable[Source] = (),
    unchecked: bool = False,
) -> Program:
    """Compiles a function of an MLIR module, given as text, as bytecode or by its path."""
    return Program(tuple(map(_read, (source, *libraries))), entry, unchecked)


def _read(source: Source) -> tuple[bytes, bytes]:
    """A source's name and its bytes."""
    if isinstance(source, bytes):
        return b"<bytes>", source
    if isinstance(source, str) and ("\n" in source or not source.endswith((".mlir", ".mlirbc"))):
        return b"<string>", source.encode()
    return os.fsencode(source), Path(source).read_bytes()


class _Value(NamedTuple):
    """An argument or a result. Only an array has a rank."""

    element: Element
    dtype: DType
    rank: int | None
    is_memref: bool


def _value_of(layout: _native.Layout) -> _Value:
    kind, _, shape, parts = layout
    is_array = kind in (_Kind.TENSOR, _Kind.MEMREF)
    element = _element_of(parts[0][2] if is_array else layout)
    rank = len(shape) if is_array else None
    return _Value(element, dtype_of(element), rank, kind == _Kind.MEMREF)


def _element_of(layout: _native.Layout) -> Element:
    kind, size, _, parts = layout
    fields = tuple((name, _element_of(part)) for name, _, part in parts)
    match kind:
        case _Kind.RECORD:
            return RecordType(None, fields)
        case _Kind.TUPLE:
            return TupleType(tuple(field for _, field in fields))
        case _Kind.VARIANT:
            return VariantType(tuple(NONE if case == TupleType(()) else case for _, case in fields))
        case _Kind.BFLOAT:
            return ScalarType(_dlpack.bfloat16())
    return ScalarType(np.dtype(f"{_NUMPY_KINDS[_Kind(kind)]}{size}"))


class Program:
    """What `sk.compile` makes. Call it with an argument for each of the function's."""

    __module__ = "sarek"

    def __init__(
        self, sources: tuple[tuple[bytes, bytes], ...], entry: str, unchecked: bool, /
    ) -> None:
        self._table = _Compiled((sources, entry, unchecked))

    def __call__(self, /, *args: Any) -> Any:
        """Gives None, the one result, or a tuple of results."""
        parameters = self._table.parameters
        if len(args) != len(parameters):
            raise TypeError(f"the program takes {len(parameters)} arguments, not {len(args)}")
        return _native.call(self._table, tuple(map(_prepare, args, parameters)), {}, ())

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, self._table.recipe


class _Compiled(Specialisation):
    """The one specialisation of a program, which is also the table that holds it."""

    static: frozenset[int | str] = frozenset()
    needs_dense = True

    def __init__(self, recipe: tuple[tuple[tuple[bytes, bytes], ...], str, bool]) -> None:
        self.recipe = recipe
        self.programs = {}
        self.known: dict[_native.Key, Specialisation] = {}
        program = self.compile(_native.current_device())
        self.parameters = list(map(_value_of, program.arguments))
        self.results = list(map(_value_of, program.results))
        arrays = [parameter for parameter in self.parameters if parameter.rank is not None]
        self.written = tuple(at for at, array in enumerate(arrays) if array.is_memref)
        self.outputs = tuple(map(_output_for, self.results))
        self.assemble = self._assemble

    def compile(self, device: Device) -> _native.Program:
        return self.programs.setdefault(device, load_program(device, *self.recipe))

    def specialise(self, key: _native.Key) -> Specialisation:
        pairs = zip(_arguments.types_of(key)[0], self.parameters, strict=True)
        for number, (given, parameter) in enumerate(pairs, 1):
            if parameter.rank is None:
                continue
            wanted = f"argument {number} must be a rank-{parameter.rank} array of {parameter.dtype}"
            if not isinstance(given, ArrayType):
                raise TypeError(wanted)
            if given.rank != parameter.rank or not _fits(dtype_of(given.element), parameter.dtype):
                raise TypeError(
                    f"{wanted}, not a rank-{given.rank} array of {dtype_of(given.element)}"
                )
            if parameter.is_memref and given.read_only:
                raise ValueError(f"argument {number} is a memref, so it cannot be read-only")
        remember(self.known, key, self)
        return self

    def adapted(self, overlapping: frozenset[int], strided: frozenset[int]) -> Specialisation:
        if strided:
            raise ValueError("on Vulkan, arguments that overlap must start at the same place")
        return self

    def _assemble(self, leaves: tuple[Any, ...]) -> Any:
        values = tuple(
            np.frombuffer(bytearray(leaf), result.dtype)[0] if isinstance(leaf, bytes) else leaf
            for leaf, result in zip(leaves, self.results, strict=True)
        )
        return values if len(values) > 1 else next(iter(values), None)


def _output_for(result: _Value) -> Output:
    if result.rank is None and result.dtype.names:
        return Output(Form.BYTES)
    return Output(Form.SCALAR if result.rank is None else Form.ARRAY, _native.element(result.dtype))


def _fits(given: DType, wanted: DType) -> bool:
    """MLIR's integers have no sign."""
    if given.names and given.names == wanted.names:
        return all(_fits(given[name], wanted[name]) for name in given.names)
    are_integers = {given.kind, wanted.kind} <= {"i", "u"}
    return given.itemsize == wanted.itemsize if are_integers else given == wanted


_ANY_SLOTS = _arguments.token_of(NONE)


def _prepare(value: Any, parameter: _Value) -> object:
    dtype = parameter.dtype
    if parameter.rank is not None:
        if not isinstance(value, list) or parameter.is_memref:
            return value
        if (
            not dtype.names
            and dtype.kind in "biu"
            and np.asarray(value).dtype.kind == "f"
            and np.size(value)
        ):
            raise TypeError(f"expected a list of {dtype}, not of floats")
        return np.array(value, dtype)
    place = np.zeros((), dtype)
    if dtype.names:
        _records.store(place, value, parameter.element)
    else:
        place[()] = _number(value, dtype)
    slots = -(-dtype.itemsize // _records.SLOT_BYTES)
    return _arguments.Packed(_ANY_SLOTS, place.tobytes().ljust(slots * _records.SLOT_BYTES, b"\0"))


def _number(value: Any, dtype: DType) -> Any:
    if not isinstance(value, numbers.Real | np.generic) and getattr(value, "shape", None) != ():
        raise TypeError(f"expected a number of type {dtype}, not a {type(value).__name__}")
    if dtype.kind not in "iu":
        return float(value)
    number, count = operator.index(value), 1 << 8 * dtype.itemsize
    if not -count // 2 <= number < count:
        raise OverflowError(f"{number} does not fit in {dtype}")
    return np.array(number % count, f"u{dtype.itemsize}").view(dtype)
